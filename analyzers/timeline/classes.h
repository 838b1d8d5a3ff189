// The class of each device event, worked out once for each name and op.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/classes.h"

// A KernelClass for each row of `Trace.device`. class_name(timeline->options->classes, class) names it.
const uint16_t *timeline_classes(Timeline *timeline);

// For each row of `Trace.device`, whether its class is CLASS_COMMUNICATION. This needs no other part of the
// timeline, and is much quicker. The caller frees it.
bool *timeline_find_communication(const Timeline *timeline);
