// Each device stamps its work by a clock of its own, which can be far off the host's, drift, or jump.
#pragma once

#include "analyzers/timeline/timeline.h"

// Moves device work to fit its launches and the syncs that waited for it. After any shift, the rows of
// `Trace.device` are in a new order, and the timeline's parts are stale.
DeviceClocks timeline_correct_device_clocks(Timeline *timeline);
