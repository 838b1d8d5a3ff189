#include "analyzers/timeline/graphs/graft.h"

typedef struct {
  Trace *trace;
  const Captures *captures;
  size_t recorded;     // the rows that the trace had
  uint32_t *string_of; // each of the captures' texts, plus one
  Rows order, parents; // by the rows to be
} Graft;

static uint32_t string_of(const Graft *graft, int64_t text) {
  if (!graft->string_of[text])
    graft->string_of[text] =
        pool_intern_slice(&graft->trace->strings, pool_slice(&graft->captures->texts, (uint32_t)text)) + 1;
  return graft->string_of[text] - 1;
}

static void place(Graft *graft, size_t row, uint32_t parent) {
  vec_push(&graft->order, (uint32_t)row);
  vec_push(&graft->parents, parent);
}

static void keep_rows(Graft *graft, size_t *next, size_t end) {
  for (; *next < end; ++*next)
    place(graft, *next, NONE);
}

// A nanosecond between the ops keeps their order, which gives them their phases.
static void add_ops(Graft *graft, uint32_t call, const CapturedGraph *graph) {
  Events *host = &graft->trace->host;
  const Captures *captures = graft->captures;
  uint32_t first = (uint32_t)graft->order.count;
  int64_t latest = max_i64(events_end(host, call) - 1, host->start[call]);
  if (call + 1 < graft->recorded && host->thread[call + 1] == host->thread[call])
    latest = min_i64(latest, host->start[call + 1]);
  for (uint32_t i = 0; i < graph->span_count; i++) {
    size_t row = events_add(host);
    events_copy_row(host, row, &captures->spans, graph->first_span + i);
    host->start[row] = min_i64(host->start[call] + i + 1, latest);
    host->duration[row] = 0;
    host->id[row] = BLANK;
    host->thread[row] = host->thread[call];
    host->name[row] = string_of(graft, host->name[row]);
    for (uint64_t rest = captures->spans.present_args & ~(ARG_BIT(ARG_FIRST_TEXT) - 1); rest;
         rest &= rest - 1) {
      int64_t *values = host->args[__builtin_ctzll(rest)];
      if (values && values[row] != BLANK)
        values[row] = string_of(graft, values[row]);
    }
    uint32_t parent = captures->parents.items[graph->first_span + i];
    place(graft, row, parent == NONE ? first - 1 : first + parent - graph->first_span);
  }
}

Replays graft_captured_ops(Trace *trace, const Captures *captures, const Pairing *pairing, unsigned threads) {
  Graft graft = {.trace = trace,
                 .captures = captures,
                 .recorded = trace->host.count,
                 .string_of = NEW_ZEROED(uint32_t, pool_count(&captures->texts))};
  Replays replays = {.owner = NEW_ARRAY(uint32_t, trace->device.count)};
  for (size_t event = 0; event < trace->device.count; event++)
    replays.owner[event] = NONE;
  size_t next = 0;
  vec_each (replay, &pairing->replays) {
    if (replay->graph == NONE) {
      if (replays.unmatched++ == 0)
        replays.size_of_first_unmatched = replay->event_count;
      continue;
    }
    const CapturedGraph *graph = &captures->graphs.items[replay->graph];
    keep_rows(&graft, &next, replay->call + 1);
    for (uint32_t i = 0; i < replay->event_count; i++)
      replays.owner[pairing->events.items[replay->first_event + i]] =
          (uint32_t)graft.order.count + captures->launches.items[graph->first_launch + i].span -
          graph->first_span;
    add_ops(&graft, replay->call, graph);
    replays.joined++;
    replays.has_ambiguous_shapes |= graph->has_ambiguous_shapes;
  }
  keep_rows(&graft, &next, graft.recorded);
  events_select(&trace->host, graft.order.items, graft.order.count, threads);
  replays.parent = graft.parents.items;
  vec_free(&graft.order);
  free(graft.string_of);
  return replays;
}
