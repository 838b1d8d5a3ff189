#include "analyzers/timeline/awaiting_syncs.h"

#include "analyzers/classify/runtime_calls.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "base/search.h"

typedef struct {
  const Events *host;
  const uint32_t *syncs;
  int64_t time;
} Moment;

static inline bool starts_before(const void *context, size_t sync) {
  const Moment *moment = context;
  return moment->host->start[moment->syncs[sync]] < moment->time;
}

// The calls that wait for all work so far, in order of time. A call does not say which device or stream it
// waits for, so there must be only one.
static Rows syncs_of_all_work(const Trace *trace) {
  const Events *host = &trace->host, *device = &trace->device;
  bool has_one_stream = true, has_one_device = true;
  for (size_t event = 0; event < device->count; event++) {
    has_one_stream &= device->thread[event] == device->thread[0];
    has_one_device &=
        trace_thread(trace, device->thread[event]).pid == trace_thread(trace, device->thread[0]).pid;
  }
  bool *awaits_all = names_where(trace, has_one_stream ? call_awaits_stream : call_awaits_device);
  Rows syncs = {0};
  for (uint32_t row = 0; row < host->count && has_one_device; row++)
    if (host->kind[row] == KIND_RUNTIME && awaits_all[host->name[row]])
      vec_push(&syncs, row);
  sort_rows_by(syncs.items, syncs.count, host->start);
  free(awaits_all);
  return syncs;
}

// An op such as `item` copies, and at once waits for the copy's stream. Returns that call, or NONE.
static uint32_t sync_after_copy(Timeline *timeline, const bool *awaits_stream, uint32_t copy) {
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  uint32_t next = copy + 1;
  return next < host->count && awaits_stream[host->name[next]] && parent[next] == parent[copy] &&
                 parent[copy] != NONE && host->kind[parent[copy]] == KIND_OP
             ? next
             : NONE;
}

static bool share_process(const Trace *trace, uint32_t a, uint32_t b) {
  return trace_thread(trace, trace->host.thread[a]).pid == trace_thread(trace, trace->host.thread[b]).pid;
}

uint32_t *find_awaiting_syncs(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host, *device = &trace->device;
  const uint32_t *launches = timeline_launches(timeline)->launch;
  bool *awaits_stream = names_where(trace, call_awaits_stream);
  Rows syncs = syncs_of_all_work(trace);
  uint32_t *awaiting = NEW_ARRAY(uint32_t, device->count);
  for (size_t event = 0, next = 0; event < device->count; event++) {
    uint32_t launch = launches[event], sync = NONE;
    if (launch != NONE && device->kind[event] == KIND_MEMCPY)
      sync = sync_after_copy(timeline, awaits_stream, launch);
    if (launch != NONE && sync == NONE && syncs.items) {
      next = search_near(next, syncs.count, starts_before,
                         &(Moment){host, syncs.items, events_end(host, launch)});
      if (next < syncs.count && share_process(trace, launch, syncs.items[next]))
        sync = syncs.items[next];
    }
    awaiting[event] = sync;
  }
  vec_free(&syncs);
  free(awaits_stream);
  return awaiting;
}
