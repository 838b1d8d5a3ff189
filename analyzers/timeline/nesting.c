// A span's parent is the last one started that holds it. So the previous span and its ancestors are the only
// ones that can still be a parent, or get any more self time: the others end before a later span does.
#include "analyzers/timeline/nesting.h"

#include "analyzers/timeline/id_index.h"

#include <assert.h>

// Gives out the time from the start of `last` until `until`. Returns the innermost span that is then open.
ALWAYS_INLINE uint32_t give_out_time(const Events *host, const uint32_t *parent, uint32_t last, int64_t until,
                                     VisitSelfTime *visit, void *context) {
  int64_t now = host->start[last];
  uint32_t open = last;
  for (; open != NONE; open = parent[open]) {
    int64_t end = events_end(host, open), to = min_i64(end, until);
    if (to > now) {
      visit(context, open, now, to);
      now = to;
    }
    if (end > until)
      break;
  }
  return open;
}

static inline bool thread_goes_on(const Events *host, uint32_t row) {
  return row + 1 < host->count && host->thread[row + 1] == host->thread[row];
}

static inline void add_self_time(void *self, uint32_t span, int64_t from, int64_t to) {
  ((int64_t *)self)[span] += to - from;
}

static void nest(const Events *table, const uint32_t *given_parent, Nesting *nesting) {
  const Events host = {
      .count = table->count, .start = table->start, .duration = table->duration, .thread = table->thread};
  const uint32_t *name = table->name;
  uint32_t *parent = nesting->parent;
  for (uint32_t row = 0, open = NONE; row < host.count; row++) {
    for (; open != NONE && events_end(&host, open) + NESTING_SLACK < events_end(&host, row);
         open = parent[open])
      vec_push(&nesting->crossings, (Crossing){open, row});
    open = given_parent && given_parent[row] != NONE ? given_parent[row] : open;
    assert(open == NONE || open < row);
    parent[row] = open;
    nesting->self[row] = 0;
    if (open != NONE)
      nesting->is_folded[open + 1] = open + 1 == row && name[open] == name[row];
    open = give_out_time(&host, parent, row, thread_goes_on(&host, row) ? host.start[row + 1] : INT64_MAX,
                         add_self_time, nesting->self);
  }
}

const Nesting *timeline_nesting(Timeline *timeline) {
  const Nesting *made = timeline_claim(timeline, &timeline->nesting);
  if (made)
    return made;
  const Events *host = &timeline->trace->host;
  Nesting *nesting = TIMELINE_NEW(timeline, Nesting, 1);
  nesting->parent = timeline_own(timeline, NEW_ARRAY(uint32_t, host->count));
  nesting->self = timeline_own(timeline, NEW_ARRAY(int64_t, host->count));
  nesting->is_folded = TIMELINE_NEW(timeline, bool, host->count);
  nest(host, timeline->replays.parent, nesting);
  timeline_own(timeline, nesting->crossings.items);
  return timeline_publish(timeline, &timeline->nesting, nesting);
}

void timeline_walk_self_time(Timeline *timeline, VisitSelfTime *visit, void *context) {
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  for (uint32_t row = 0; row < host->count; row++)
    give_out_time(host, parent, row, thread_goes_on(host, row) ? host->start[row + 1] : INT64_MAX, visit,
                  context);
}

uint32_t timeline_span_at(Timeline *timeline, uint32_t thread, int64_t time) {
  const Events *host = &timeline->trace->host;
  uint32_t open = (uint32_t)events_started_by(host, thread, time, 0) - 1;
  while (open != NONE && (host->thread[open] != thread || events_end(host, open) <= time))
    open = timeline_nesting(timeline)->parent[open];
  return open;
}

const uint32_t *timeline_memory_owners(Timeline *timeline) {
  const uint32_t *made = timeline_claim(timeline, &timeline->memory_owners);
  if (made)
    return made;
  const Events *host = &timeline->trace->host, *memory = &timeline->trace->memory;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  uint32_t *owners = TIMELINE_NEW(timeline, uint32_t, memory->count), next = 0, open = NONE;
  for (size_t row = 0; row < memory->count; row++) {
    uint32_t thread = memory->thread[row];
    int64_t time = memory->start[row];
    while (next < host->count &&
           (host->thread[next] < thread || (host->thread[next] == thread && host->start[next] <= time)))
      open = next++;
    while (open != NONE && (host->thread[open] != thread || events_end(host, open) <= time))
      open = parent[open];
    owners[row] = open;
  }
  return timeline_publish(timeline, &timeline->memory_owners, owners);
}
