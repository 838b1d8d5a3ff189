// Whether two sides were given the same work to do.
#pragma once

#include "analyzers/compare/matchups.h"

// Adds a sentence, with a space before it, if the batch, the tokens or the input shapes differ. Returns how
// much work a step does now for each unit that it did, which is 1 if that is the same or unknown.
double describe_workload(Matchup sides, Buffer *out);
