#include "model/event_order.h"

#include "base/parallel.h"
#include "base/sort.h"

// Profilers write a thread's ops in order, and its runtime calls in order, but not together. Dealing rows
// into these piles leaves the sort little but a merge.
static inline size_t pile_of(const Events *events, size_t row) {
  return 2 * (size_t)events->thread[row] + (events->kind[row] == KIND_RUNTIME);
}

typedef struct {
  const Events *events;
  uint32_t *rows;
  uint32_t *pile_ends;
} Piles;

// Both passes go by stretches of one pile: a counter in memory would make each row wait for the last.
static Piles deal(const Events *events, size_t thread_count) {
  uint32_t *rows = NEW_ARRAY(uint32_t, events->count), *next = NEW_ZEROED(uint32_t, 2 * thread_count + 1);
  Rows stretch_ends = {0};
  for (uint32_t row = 0; row < events->count;) {
    size_t pile = pile_of(events, row);
    uint32_t begin = row;
    while (++row < events->count && pile_of(events, row) == pile)
      continue;
    next[pile + 1] += row - begin;
    vec_push(&stretch_ends, row);
  }
  for (size_t pile = 0; pile < 2 * thread_count; pile++)
    next[pile + 1] += next[pile];
  uint32_t row = 0;
  vec_each (end, &stretch_ends) {
    uint32_t *position = &next[pile_of(events, row)], *out = rows + *position;
    *position += *end - row;
    for (uint32_t last = *end; row < last; row++)
      *out++ = row;
  }
  vec_free(&stretch_ends);
  return (Piles){events, rows, next};
}

static void apply(Events *events, Piles piles, unsigned threads) {
  size_t settled = 0;
  while (settled < events->count && piles.rows[settled] == settled)
    settled++;
  if (settled < events->count)
    events_select(events, piles.rows, events->count, threads);
  free(piles.rows);
  free(piles.pile_ends);
}

static inline bool holds_or_precedes(const void *context, uint32_t a, uint32_t b) {
  const Events *events = context;
  if (events->start[a] != events->start[b])
    return events->start[a] < events->start[b];
  if (events->duration[a] != events->duration[b])
    return events->duration[a] > events->duration[b];
  if ((events->kind[a] == KIND_RUNTIME) != (events->kind[b] == KIND_RUNTIME))
    return events->kind[b] == KIND_RUNTIME;
  return events->id[a] < events->id[b];
}

static void sort_thread(void *context, size_t thread) {
  const Piles *piles = context;
  uint32_t begin = thread ? piles->pile_ends[2 * thread - 1] : 0, end = piles->pile_ends[2 * thread + 1];
  sort_rows(piles->rows + begin, end - begin, holds_or_precedes, piles->events);
}

void events_sort_for_nesting(Events *events, size_t thread_count, unsigned threads) {
  if (events->count < 2)
    return;
  Piles piles = deal(events, thread_count);
  parallel_for(threads_for_rows(threads, events->count), thread_count, sort_thread, &piles);
  apply(events, piles, threads);
}

static inline bool starts_earlier(const void *context, uint32_t a, uint32_t b) {
  const int64_t *start = context;
  return start[a] != start[b] ? start[a] < start[b] : a < b;
}

void events_sort_by_start(Events *events, size_t thread_count, unsigned threads) {
  if (events->count < 2)
    return;
  Piles piles = deal(events, thread_count);
  sort_rows(piles.rows, events->count, starts_earlier, events->start);
  apply(events, piles, threads);
}
