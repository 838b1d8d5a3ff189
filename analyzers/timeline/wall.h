// Charges each nanosecond of elapsed time to exactly one thing.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  int64_t from, to;
  uint32_t step;         // whose window this is in, or NONE
  uint32_t device_event; // what the device is busy with, or NONE
  uint32_t span; // that event's launch; or, while the device is idle, the host's op or annotation; or NONE
} WallCharge;

// Visits the selected part of the trace in order of time. No charge lies in two steps or phases.
void timeline_walk_wall(Timeline *timeline, void (*visit)(void *context, const WallCharge *charge),
                        void *context);
void wall_needs(TraceNeeds *needs);
