// PyTorch numbers the modules of a class in the order of their calls, so one more layer renames the rest.
#pragma once

#include "analyzers/compare/run_set.h"

// Gives the first side's numbered modules the names that the same modules have on the second side.
void match_module_names(RunSet *before, const RunSet *after);
// Adds a sentence, with a space before it, if modules were added or removed.
void describe_layers(const RunSet *before, const RunSet *after, Buffer *out);
