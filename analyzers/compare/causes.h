// What lies behind a gate's verdict: the rows that grew, and the counts that changed.
#pragma once

#include "analyzers/compare/join.h"
#include "model/report.h"

// Adds the sections "causes" and "changes". With `names_first`, the headline names the largest cause.
void add_causes(RunSet *before, RunSet *after, bool names_first, Report *report);
