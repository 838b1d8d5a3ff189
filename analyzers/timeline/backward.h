// Ties backward work to the forward ops that caused it.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  uint32_t span;    // with an evaluate_function wrapper, the wrapper
  uint32_t forward; // a row of `Trace.host` that starts earlier, or NONE
} BackwardOp;

typedef struct {
  Vec(BackwardOp) ops;
  uint32_t *op_around; // for each row of `Trace.host`: the innermost of `ops` that it is or is in, or NONE
} Backward;

const Backward *timeline_backward(Timeline *timeline);
