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

static void find_launches(Trace *trace, uint32_t *launch) {
  const Events *host = &trace->host, *device = &trace->device;
  IdIndex calls = {0};
  for (uint32_t row = 0; row < host->count && device->count > 0; row++)
    if (host->kind[row] == KIND_RUNTIME && host->id[row] != BLANK)
      vec_push(&calls.entries, (IdEntry){host->id[row], host->start[row], row});
  id_index_seal(&calls);
  for (size_t row = 0; row < device->count; row++) {
    const IdEntry *call = id_index_find(&calls, device->id[row], device->start[row]);
    launch[row] = call ? call->row : NONE;
    if (call && id_index_found_is_shared(&calls))
      oddities_note(&trace->oddities, ODD_SHARED_CORRELATION, (uint64_t)call->id);
  }
  id_index_free(&calls);
}

static void nest_or_find_launches(void *context, size_t task) {
  const Join *join = context;
  if (task == 0)
    timeline_nesting(join->timeline);
  else
    find_launches(join->timeline->trace, join->launches->launch);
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
             span = call == NONE ? NONE : span_around(host, parent, call, known);
    launches->owner[row] = span == NONE ? call : span;
  }
  free(known);
  return timeline_publish(timeline, &timeline->launches, launches);
}

LaunchCount timeline_count_launches(Timeline *timeline, const bool *selected) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const uint32_t *launch = timeline_launches(timeline)->launch, *parent = timeline_nesting(timeline)->parent;
  bool *is_launch = names_where(timeline->trace, call_is_launch), *has_work = NEW_ZEROED(bool, host->count);
  for (size_t event = 0; event < device->count; event++) // the runtime's call may hold the driver's
    for (uint32_t call = launch[event]; call != NONE && host->kind[call] == KIND_RUNTIME && !has_work[call];
         call = parent[call])
      has_work[call] = true;
  LaunchCount count = {0};
  for (size_t span = 0; span < host->count; span++) {
    if (host->kind[span] == KIND_RUNTIME && is_launch[host->name[span]] &&
        (parent[span] == NONE || host->kind[parent[span]] != KIND_RUNTIME) && (!selected || selected[span])) {
      count.launches++;
      count.lost += !has_work[span];
    }
  }
  free(is_launch);
  free(has_work);
  return count;
}
