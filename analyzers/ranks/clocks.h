// Brings the clocks of a job's machines into step, by the collectives that they end together.
#pragma once

#include "analyzers/ranks/parts.h"

// Shifts the parts of each member whose clock is off, and returns the largest shift, or 0.
int64_t collectives_align_clocks(Collectives *collectives);
