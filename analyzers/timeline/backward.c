#include "analyzers/timeline/backward.h"

#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"

static const char WRAPPER_PREFIX[] = "autograd::engine::evaluate_function: ";

static bool is_wrapper_name(const char *name) {
  return starts_with(name, WRAPPER_PREFIX);
}

static bool has_sequence(const Events *host, size_t row) {
  return events_arg(host, ARG_SEQUENCE, row) >= 0;
}

static void find_ops(const Trace *trace, const uint32_t *parent, const bool *is_wrapper, Backward *backward) {
  const Events *host = &trace->host;
  for (uint32_t row = 0; row < host->count; row++) {
    uint32_t outer = parent[row];
    backward->op_around[row] = outer == NONE ? NONE : backward->op_around[outer];
    if (!is_wrapper[host->name[row]] && events_arg(host, ARG_FORWARD_THREAD, row) <= 0)
      continue;
    if (outer != NONE && is_wrapper[host->name[outer]] &&
        strcmp(trace_text(trace, host->name[outer]) + strlen(WRAPPER_PREFIX),
               trace_text(trace, host->name[row])) == 0)
      continue;
    backward->op_around[row] = (uint32_t)backward->ops.count;
    vec_push(&backward->ops, (BackwardOp){row, NONE});
  }
}

// The innermost op with a sequence number that starts where one end of a flow is, or NONE.
static uint32_t bind(const Events *host, const Events *flows, size_t flow, size_t *hint) {
  enum { MOST_EQUAL_STARTS = 64 };
  uint32_t thread = flows->thread[flow];
  *hint = events_started_by(host, thread, flows->start[flow], *hint);
  for (size_t row = *hint; row-- > *hint - min_size(*hint, MOST_EQUAL_STARTS);) {
    if (host->thread[row] != thread || host->start[row] != flows->start[flow])
      break;
    if (has_sequence(host, row))
      return (uint32_t)row;
  }
  return NONE;
}

static void link(const Events *host, BackwardOp *op, uint32_t forward) {
  if (forward != NONE && op->forward == NONE && host->start[forward] < host->start[op->span])
    op->forward = forward;
}

static void link_by_flows(const Trace *trace, Backward *backward) {
  const Events *host = &trace->host, *starts = &trace->flow_starts, *ends = &trace->flow_ends;
  IdIndex forward_ops = {0};
  size_t hint = 0;
  for (size_t flow = 0; flow < starts->count; flow++)
    if (starts->id[flow] != BLANK)
      vec_push(&forward_ops.entries,
               (IdEntry){starts->id[flow], starts->start[flow], bind(host, starts, flow, &hint)});
  id_index_seal(&forward_ops);
  for (size_t flow = 0; flow < ends->count; flow++) {
    const IdEntry *forward = id_index_find(&forward_ops, ends->id[flow], ends->start[flow]);
    uint32_t span = bind(host, ends, flow, &hint);
    if (forward && span != NONE && backward->op_around[span] != NONE)
      link(host, &backward->ops.items[backward->op_around[span]], forward->row);
  }
  id_index_free(&forward_ops);
}

// Sequence numbers count within a process.
static int64_t sequence_id(const Trace *trace, size_t row) {
  uint64_t process = trace_thread(trace, trace->host.thread[row]).pid;
  return (int64_t)(process << 40 ^ (uint64_t)events_arg(&trace->host, ARG_SEQUENCE, row));
}

static void link_by_sequence(const Trace *trace, const uint32_t *parent, const bool *is_wrapper,
                             Backward *backward) {
  const Events *host = &trace->host;
  IdIndex forward_ops = {0};
  vec_each (op, &backward->ops) {
    uint32_t numbered = op->span, child = op->span + 1;
    if (!has_sequence(host, numbered) && child < host->count && parent[child] == op->span &&
        events_arg(host, ARG_FORWARD_THREAD, child) > 0)
      numbered = child;
    if (op->forward != NONE || !has_sequence(host, numbered))
      continue;
    if (!forward_ops.order) {
      for (uint32_t row = 0; row < host->count; row++)
        if (has_sequence(host, row) && events_arg(host, ARG_FORWARD_THREAD, row) <= 0 &&
            !is_wrapper[host->name[row]])
          vec_push(&forward_ops.entries, (IdEntry){sequence_id(trace, row), host->start[row], row});
      id_index_seal(&forward_ops);
    }
    const IdEntry *forward =
        id_index_find(&forward_ops, sequence_id(trace, numbered), host->start[op->span] - 1);
    link(host, op, forward ? forward->row : NONE);
  }
  id_index_free(&forward_ops);
}

const Backward *timeline_backward(Timeline *timeline) {
  const Backward *made = timeline_claim(timeline, &timeline->backward);
  if (made)
    return made;
  const Trace *trace = timeline->trace;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  Backward *backward = TIMELINE_NEW(timeline, Backward, 1);
  backward->op_around = TIMELINE_NEW(timeline, uint32_t, trace->host.count);
  bool *is_wrapper = names_where(trace, is_wrapper_name);
  find_ops(trace, parent, is_wrapper, backward);
  timeline_own(timeline, backward->ops.items);
  link_by_flows(trace, backward);
  link_by_sequence(trace, parent, is_wrapper, backward);
  free(is_wrapper);
  return timeline_publish(timeline, &timeline->backward, backward);
}
