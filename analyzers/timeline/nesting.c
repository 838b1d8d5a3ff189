#include "analyzers/timeline/nesting.h"

static void nest(const Events *host, const Nesting *nesting) {
  const int64_t *start = host->start, *duration = host->duration;
  const uint32_t *thread = host->thread, *name = host->name;
  uint32_t *parent = nesting->parent;
  int64_t *self = nesting->self;
  for (uint32_t row = 0, count = (uint32_t)host->count; row < count; row++) {
    // The spans that may still be open are the previous one and its ancestors.
    uint32_t open = row > 0 && thread[row - 1] == thread[row] ? row - 1 : NONE;
    while (open != NONE && start[open] + duration[open] <= start[row])
      open = parent[open];
    parent[row] = open;
    self[row] = duration[row];
    if (open == NONE)
      continue;
    self[open] -= min_i64(duration[row], start[open] + duration[open] - start[row]);
    nesting->is_folded[open + 1] = open + 1 == row && name[open] == name[row];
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
  nest(host, nesting);
  return timeline_publish(timeline, &timeline->nesting, nesting);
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
