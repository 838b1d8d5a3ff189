// The cost of each op in a trace, worked out once for each different call.
#pragma once

#include "analyzers/cost/op_cost.h"
#include "analyzers/timeline/timeline.h"

typedef struct {
  OpCost cost;
  char dtype[DTYPE_SIZE];
} CallCost;

typedef struct {
  Vec(CallCost) calls;
  uint32_t *call;       // for each row of `Trace.host`: one of `calls`, or NONE if it is no op
  uint32_t *covered_by; // for each row: the outermost op with a known cost that it is or is in, or NONE
} SpanCosts;

// The `occurrence` in the key of a row of ROWS_OF_COSTS. A call may stand around the one that does the work,
// with no cost of its own, so one op can have rows of each type.
typedef enum { COST_UNKNOWN, COST_KNOWN, COST_KNOWN_IN_TF32 } CostRow;

void costs_needs(TraceNeeds *needs);
// Where an op calls itself again, as under autocast, the inner call is the one that covers others.
const SpanCosts *timeline_costs(Timeline *timeline);
