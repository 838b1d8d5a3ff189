// Lays out all that happens during one step: the critical path, phases, host threads and streams.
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

Layout lay_out_step(Timeline *timeline, uint32_t step);
void layout_free(Layout *layout);
