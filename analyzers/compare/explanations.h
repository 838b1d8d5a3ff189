// Causes in the user's terms, where the traces show one.
#pragma once

#include "analyzers/compare/matchups.h"

// Adds a sentence, with a space before it, for each: a layer was added, a sync appeared, a rank is late.
void explain_change(Matchup sides, Buffer *out);
