// Which steps and events pass the filters in TimelineOptions.
#pragma once

#include "analyzers/timeline/timeline.h"

// An array is NULL where all pass.
typedef struct Selection {
  bool *steps;  // by step
  bool *within; // by row of `Trace.host`, whatever its step
  bool *spans, *device_events;
  size_t step_count;
  bool leaves_out_warm_up, found_within;
} Selection;

void selection_needs(const TimelineOptions *options, TraceNeeds *needs);
const Selection *timeline_selection(Timeline *timeline);

// `index` may be NONE, for what has no step or span: that passes only where all does.
static inline bool is_selected(const bool *passes, size_t index) {
  return !passes || (index != NONE && passes[index]);
}

// Whether an event that belongs to no span, such as a free between ops, passes.
bool selection_has_moment(Timeline *timeline, int64_t time, size_t *hint);
