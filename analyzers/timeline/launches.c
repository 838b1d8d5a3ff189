#include "analyzers/timeline/launches.h"

#include "analyzers/classify/runtime_calls.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "base/parallel.h"

typedef struct {
  Timeline *timeline;
  Launches *launches;
} Join;

static void find_launches(Trace *trace, Launches *launches) {
  const Events *host = &trace->host, *device = &trace->device;
  IdIndex calls = {0};
  bool *is_launch = names_where(trace, call_is_launch);
  for (uint32_t row = 0; row < host->count; row++) {
    if (host->kind[row] != KIND_RUNTIME)
      continue;
    if (host->id[row] != BLANK)
      vec_push(&calls.entries, (IdEntry){host->id[row], host->start[row], row});
    if (is_launch[host->name[row]])
      vec_push(&launches->kernel_launches, row);
  }
  free(is_launch);
  id_index_seal(&calls);
  for (size_t row = 0; row < device->count; row++) {
    const IdEntry *call = id_index_find(&calls, device->id[row], device->start[row]);
    launches->launch[row] = call ? call->row : NONE;
    if (call && id_index_found_is_shared(&calls))
      defects_note(&trace->defects, DEFECT_SHARED_CORRELATION, (uint64_t)call->id);
  }
  id_index_free(&calls);
}

static void nest_or_find_launches(void *context, size_t task) {
  const Join *join = context;
  if (task == 0)
    timeline_nesting(join->timeline);
  else
    find_launches(join->timeline->trace, join->launches);
}

// Runtime calls nest too. Each one passed on the way out remembers where the way ends: the row plus two, so
// that NONE is 1 and 0 is "not yet known".
static uint32_t span_around(const Events *host, const uint32_t *parent, uint32_t call, uint32_t *known) {
  uint32_t span = parent[call];
  while (span != NONE && host->kind[span] == KIND_RUNTIME)
    span = known[span] ? known[span] - 2 : parent[span];
  for (uint32_t passed = parent[call]; passed != span && !known[passed]; passed = parent[passed])
    known[passed] = span + 2;
  return span;
}

// Runtime calls and ops are stamped by different clocks, so a call can seem to begin just before its op.
// Returns the innermost such op, or NONE.
static uint32_t op_stamped_after(const Events *host, uint32_t call) {
  int64_t latest = host->start[call] + min_i64(host->duration[call] / 2, NESTING_SLACK);
  uint32_t op = NONE;
  for (uint32_t row = call + 1;
       row < host->count && host->thread[row] == host->thread[call] && host->start[row] <= latest &&
       host->kind[row] != KIND_RUNTIME && events_end(host, row) >= events_end(host, call);
       row++)
    op = row;
  return op;
}

const Launches *timeline_launches(Timeline *timeline) {
  const Launches *made = timeline_claim(timeline, &timeline->launches);
  if (made)
    return made;
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  Launches *launches = TIMELINE_NEW(timeline, Launches, 1);
  launches->launch = TIMELINE_NEW(timeline, uint32_t, device->count);
  launches->owner = TIMELINE_NEW(timeline, uint32_t, device->count);
  parallel_for(threads_for_rows(timeline->threads, host->count), 2, nest_or_find_launches,
               &(Join){timeline, launches});

  const uint32_t *parent = timeline_nesting(timeline)->parent;
  uint32_t *known = NEW_ZEROED(uint32_t, host->count);
  for (size_t row = 0; row < device->count; row++) {
    uint32_t call = launches->launch[row],
             span = timeline->replays.owner ? timeline->replays.owner[row] : NONE;
    if (span == NONE && call != NONE && (span = op_stamped_after(host, call)) == NONE)
      span = span_around(host, parent, call, known);
    launches->owner[row] = span == NONE ? call : span;
  }
  free(known);
  timeline_own(timeline, launches->kernel_launches.items);
  return timeline_publish(timeline, &timeline->launches, launches);
}
