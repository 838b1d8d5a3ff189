// Spans in lanes, before they are thinned and recorded.
#pragma once

#include "analyzers/timeline/windows.h"
#include "model/sample.h"

typedef struct {
  int64_t start, end, on_path;
  const char *name, *category; // as in the records; they belong to the timeline
  uint32_t parent, launch;     // earlier spans, or NONE
  uint32_t count;
  uint8_t lane, level;
} LaneSpan;

typedef Vec(LaneSpan) LaneSpans;

typedef struct {
  LaneRole role;
  Buffer name;
  int64_t ends[PATH_LEVEL]; // of the last span at each level
  uint32_t last_of_path;    // the last span at PATH_LEVEL, or NONE
} Lane;

typedef struct {
  Window range;
  Vec(Lane) lanes;
  LaneSpans spans; // those of one lane and level are in order of time
  int64_t too_deep, lost_lanes;
} Layout;

// These two return its position.
uint8_t layout_add_lane(Layout *layout, LaneRole role, const char *name);
uint32_t layout_add_span(Layout *layout, LaneSpan span);
// Stretches of one name that follow each other become one span. `last` is the one before, or NONE.
void layout_add_stretch(Layout *layout, uint32_t *last, LaneSpan stretch, int64_t widest_gap);
// Puts the span at the first level from its own on that is free. Returns its position plus one, or 0.
uint32_t layout_place(Layout *layout, LaneSpan span);
void layout_free(Layout *layout);
