// The figures of each step: the counting behind steps, gate and budgets.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/table.h"

typedef enum {
  STEP_WALL,
  STEP_CPU,
  STEP_COMPUTE,
  STEP_EXPOSED_COMM,
  STEP_EXPOSED_COPY,
  STEP_IDLE,
  STEP_LAUNCHES,
  STEP_SYNCS,
  STEP_PEAK_DEVICE_MEM,
  STEP_DEVICE_BUSY,
  STEP_COPIED_BYTES,
  STEP_PEAK_CPU_MEM,
  STEP_FIGURE_COUNT
} StepFigure;

extern const Column STEP_COLUMNS[STEP_FIGURE_COUNT];

typedef struct {
  int64_t value[STEP_FIGURE_COUNT]; // BLANK where not recorded
} StepFigures;

void step_figures_needs(TraceNeeds *needs);
// One for each of the timeline's steps. The caller frees them.
StepFigures *step_figures(Timeline *timeline);
