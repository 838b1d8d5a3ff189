// PyTorch stamps its ops itself, while the device's own profiler stamps the runtime's calls. Where those two
// clocks disagree, kernels would count for the wrong ops and steps.
#pragma once

#include "analyzers/timeline/timeline.h"

// Moves the runtime's calls and the device's work, if just one shift fits them between the ops' edges. After
// a shift, the rows of `Trace.host` are in a new order, and the timeline's parts are stale.
RuntimeClock timeline_correct_runtime_clock(Timeline *timeline);
