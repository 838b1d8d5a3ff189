// Each step's stretch of elapsed time: it ends when both its host span and its device work have ended.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  int64_t start, end;
} Window;

typedef struct {
  Window *of_step;              // they never overlap
  uint32_t *step_of_work;       // for each row of `Trace.device`: a step, or NONE
  bool first_waits_for_warm_up; // device work from before the trace runs in the first
  int64_t warm_up_work;         // the time for which it does
} Windows;

const Windows *timeline_windows(Timeline *timeline);
