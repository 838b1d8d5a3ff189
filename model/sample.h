// One typical step of a trace, as lanes of spans to draw. Its size is bounded, whatever the trace's.
#pragma once

#include "model/table.h"

// The record of a sample. Its times count from the start of what is drawn.
enum {
  SAMPLE_RANK,
  SAMPLE_STEP,
  SAMPLE_TYPE,
  SAMPLE_WALL,
  SAMPLE_LENGTH,   // longer than the wall time if the host began the step while the device was in the last
  SAMPLE_GRAIN,    // spans shorter than this were joined, and lost the spans inside them; or 0
  SAMPLE_TOO_DEEP, // spans that were left out for their depth
  SAMPLE_LOST_LANES,
  SAMPLE_TRACE
};

// Modules are in a lane of phases too.
typedef enum { LANE_OF_PATH, LANE_OF_PHASES, LANE_OF_THREAD, LANE_OF_STREAM } LaneRole;

// A lane's spans are at levels from 0 on. At this one are the stretches in which the critical path is there.
enum { PATH_LEVEL = 14, LEVELS_IN_A_LANE };

// The records of its spans, in order of lane, level and time.
enum {
  SPAN_LANE,
  SPAN_LANE_NAME,
  SPAN_LANE_ROLE,
  SPAN_LEVEL,
  SPAN_START,
  SPAN_DURATION,
  SPAN_NAME,
  SPAN_CATEGORY, // a kind, class, phase or bound; NULL for work outside the step
  SPAN_COUNT,    // of the spans that it joins, whose longest gives the name
  SPAN_ON_PATH,  // the time for which the critical path runs through it
  SPAN_LAUNCH,   // the position among the sample's spans of what launched it, or BLANK
  SPAN_TRACE,
  SPAN_SHORT_NAME = SPAN_TRACE // in a SampledStep
};

extern const Column SAMPLE_COLUMNS[SAMPLE_TRACE + 1], SPAN_COLUMNS[SPAN_TRACE + 1];

// A summary keeps the spans of so many traces.
enum { MOST_SAMPLES = 4 };

typedef struct {
  Cell facts[SAMPLE_TRACE]; // their text belongs to `spans`
  Table spans;
} SampledStep;

typedef Vec(SampledStep) SampledSteps;
