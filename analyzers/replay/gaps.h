// When each device has nothing to do in the selected steps, and why.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef enum {
  GAP_FOR_HOST,     // the next work had not been launched for most of it
  GAP_IN_HAND_OVER, // it had, and the gap is short
  GAP_IN_QUEUE,     // it had, and the device was held up by something that the trace does not show
} GapType;

typedef struct {
  int64_t from, to;
  uint32_t step;
  uint32_t device_event;  // any row of `Trace.device` on its device
  uint32_t after, before; // such rows; NONE at the ends of the steps
  GapType type;
  uint32_t cause; // for GAP_FOR_HOST: the row of `Trace.host` that took most of it, or NONE
} Gap;

// Visits one device's gaps after another's, each in order of time.
void timeline_walk_gaps(Timeline *timeline, void (*visit)(void *context, const Gap *gap), void *context);
// The name of the span, or of the row that stands for another cause.
const char *gap_cause_name(Timeline *timeline, const Gap *gap);
