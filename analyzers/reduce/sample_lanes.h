// Lays out all that happens during one step: the critical path, phases, modules, host threads and streams.
#pragma once

#include "analyzers/reduce/sample_layout.h"

Layout lay_out_step(Timeline *timeline, uint32_t step);
