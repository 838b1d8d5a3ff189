// Which steps and events pass the filters in TimelineOptions.
#pragma once

#include "analyzers/timeline/unsteady.h"

// An array is NULL where all pass.
typedef struct {
  bool *steps;  // by step
  bool *within; // by row of `Trace.host`, whatever its step
  bool *spans, *device_events;
  size_t step_count;
  unsigned step_types;    // the STEP_TYPE_BITs of those steps
  int64_t elapsed;        // the sum of their host spans
  unsigned left_out;      // a bit for each Unsteadiness that some step is left out for
  bool keeps_queued_step; // since there is no other
  bool found_within;
} Selection;

void selection_needs(const TimelineOptions *options, TraceNeeds *needs);
const Selection *timeline_selection(Timeline *timeline);
// Narrows the selection to each of its types of step in turn, until `visit` fails. No other thread may be
// using the timeline.
bool timeline_for_each_type(Timeline *timeline, bool (*visit)(void *context, StepType type), void *context);

// `index` may be NONE, for what has no step or span: that passes only where all does.
static inline bool is_selected(const bool *passes, size_t index) {
  return !passes || (index != NONE && passes[index]);
}

// Whether an event that belongs to no span, such as a free between ops, passes.
bool selection_has_moment(Timeline *timeline, int64_t time, size_t *hint);
