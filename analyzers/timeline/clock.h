// A device stamps its work by a clock of its own, which the profiler can set wrongly.
#pragma once

#include "analyzers/timeline/timeline.h"

// Moves the device's events if they plainly cannot be where they stand, and records what it found in
// `timeline->clock`. Only the nesting and the launches may have been worked out yet.
void timeline_correct_clock(Timeline *timeline);
