#include "analyzers/timeline/costs.h"

#include "analyzers/timeline/nesting.h"

#include <math.h>

void costs_needs(TraceNeeds *needs) {
  needs->args |=
      ARG_BIT(ARG_SHAPES) | ARG_BIT(ARG_TYPES) | ARG_BIT(ARG_CONCRETE_INPUTS) | ARG_BIT(ARG_STRIDES);
}

static uint32_t find_call(SpanCosts *costs, Pool *index, const Trace *trace, size_t row) {
  const Events *host = &trace->host;
  uint64_t key[] = {
      host->name[row],
      pair_of_ids((uint32_t)events_arg(host, ARG_SHAPES, row), (uint32_t)events_arg(host, ARG_TYPES, row)),
      pair_of_ids((uint32_t)events_arg(host, ARG_CONCRETE_INPUTS, row),
                  (uint32_t)events_arg(host, ARG_STRIDES, row))};
  uint32_t call = pool_intern(index, key, sizeof key);
  if (call == costs->calls.count) {
    CallCost fresh;
    fresh.cost = op_cost_with_strides((OpCall){trace_text(trace, host->name[row]),
                                               trace_arg_text(trace, host, ARG_SHAPES, row),
                                               trace_arg_text(trace, host, ARG_TYPES, row),
                                               trace_arg_text(trace, host, ARG_CONCRETE_INPUTS, row)},
                                      trace_arg_text(trace, host, ARG_STRIDES, row), fresh.dtype);
    vec_push(&costs->calls, fresh);
  }
  return call;
}

const SpanCosts *timeline_costs(Timeline *timeline) {
  const SpanCosts *made = timeline_claim(timeline, &timeline->costs);
  if (made)
    return made;
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  SpanCosts *costs = TIMELINE_NEW(timeline, SpanCosts, 1);
  costs->call = TIMELINE_NEW(timeline, uint32_t, host->count);
  costs->covered_by = TIMELINE_NEW(timeline, uint32_t, host->count);
  bool *calls_itself = NEW_ZEROED(bool, host->count);
  for (size_t row = 0; row < host->count; row++)
    if (parent[row] != NONE && host->name[parent[row]] == host->name[row])
      calls_itself[parent[row]] = true;
  Pool index = {0};
  vec_reserve(&costs->calls, 1);
  for (uint32_t row = 0; row < host->count; row++) {
    uint32_t call = costs->call[row] =
        host->kind[row] == KIND_OP ? find_call(costs, &index, timeline->trace, row) : NONE;
    uint32_t outer = parent[row] == NONE ? NONE : costs->covered_by[parent[row]];
    bool is_known = call != NONE && !isnan(costs->calls.items[call].cost.flops);
    costs->covered_by[row] = outer == NONE && is_known && !calls_itself[row] ? row : outer;
  }
  pool_free(&index);
  free(calls_itself);
  timeline_own(timeline, costs->calls.items);
  return timeline_publish(timeline, &timeline->costs, costs);
}
