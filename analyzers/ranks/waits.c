#include "analyzers/ranks/waits.h"

typedef struct {
  size_t parts, last_arrivals;
  int64_t shortest, last_start, wait;
} Set;

// All parts end together, so the last to arrive is the shortest, whatever the clocks say. That does not hold
// with a root, which may be short because it has nobody to wait for.
static int64_t whole_wait(const CollectivePart *part, const Set *set) {
  return operation_has_root(part->operation) ? min_i64(set->last_start, part->end) - part->start
                                             : part->end - part->start - set->shortest;
}

static inline bool starts_earlier(const void *parts, uint32_t first, uint32_t second) {
  const CollectivePart *a = (const CollectivePart *)parts + first,
                       *b = (const CollectivePart *)parts + second;
  return a->member != b->member ? a->member < b->member : a->start < b->start;
}

// A member may wait in several collectives at once, on several streams or threads.
static void count_overlaps_once(Collectives *collectives) {
  CollectivePart *parts = collectives->parts.items;
  uint32_t *order = rows_in_order(collectives->parts.count), member = NONE;
  sort_rows(order, collectives->parts.count, starts_earlier, parts);
  int64_t covered = INT64_MIN;
  for (size_t i = 0; i < collectives->parts.count; i++) {
    CollectivePart *part = &parts[order[i]];
    if (part->set == NONE)
      continue;
    int64_t from = part->member == member ? max_i64(covered, part->start) : part->start;
    covered = max_i64(from, part->start + part->wait);
    part->wait = covered - from;
    member = part->member;
  }
  free(order);
}

static Set *gather_sets(const Collectives *collectives) {
  Set *sets = NEW_ZEROED(Set, collectives->set_count);
  vec_each (part, &collectives->parts) {
    if (part->set == NONE)
      continue;
    Set *set = &sets[part->set];
    set->shortest = set->parts ? min_i64(set->shortest, part->end - part->start) : part->end - part->start;
    set->last_start = set->parts ? max_i64(set->last_start, part->start) : part->start;
    set->parts++;
  }
  return sets;
}

void collectives_find_waits(Collectives *collectives) {
  Set *sets = gather_sets(collectives);
  vec_each (part, &collectives->parts) {
    part->set = part->set != NONE && sets[part->set].parts > 1 ? part->set : NONE;
    if (part->set == NONE)
      continue;
    part->wait = whole_wait(part, &sets[part->set]);
    part->transfer -= part->wait;
    sets[part->set].last_arrivals += part->wait == 0;
  }
  count_overlaps_once(collectives);
  vec_each (part, &collectives->parts)
    if (part->set != NONE)
      add_to(&sets[part->set].wait, part->wait);
  vec_each (part, &collectives->parts)
    if (part->set != NONE && whole_wait(part, &sets[part->set]) == 0)
      part->caused_wait = scaled(sets[part->set].wait, 1, (int64_t)sets[part->set].last_arrivals);
  free(sets);
}
