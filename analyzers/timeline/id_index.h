// Finds events by an id that need not be unique: a correlation, a flow's id, a sequence number.
#pragma once

#include "base/number.h"
#include "base/sort.h"
#include "model/events.h"

typedef struct {
  int64_t id, time;
  uint32_t row;
} IdEntry;

// Push the entries, seal the index, then search it.
typedef struct {
  Vec(IdEntry) entries;
  uint32_t *order;
  size_t last_found;
} IdIndex;

void id_index_seal(IdIndex *index);
// The latest entry with this id that is not after `time`, else its earliest; NULL if it has none.
const IdEntry *id_index_find(IdIndex *index, int64_t id, int64_t time);
// Whether the entry that was found last shares its id with another.
bool id_index_found_is_shared(const IdIndex *index);
void id_index_free(IdIndex *index);

// The first position below `count` that is not `is_before`, searched outwards from `hint`: lookups that come
// nearly in order take constant time.
ALWAYS_INLINE size_t search_near(size_t hint, size_t count,
                                 bool (*is_before)(const void *context, size_t position),
                                 const void *context) {
  size_t low = min_size(hint, count), high = low;
  for (size_t step = 1; high < count && is_before(context, high); step *= 2) {
    low = high + 1;
    high = min_size(high + step, count);
  }
  for (size_t step = 1; low > 0 && !is_before(context, low - 1); step *= 2) {
    high = low - 1;
    low -= min_size(step, low);
  }
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (is_before(context, middle))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// In a table that is sorted for nesting, the first row of the next thread.
size_t events_end_of_thread(const Events *events, size_t row);
// In such a table, the first row that is of a later thread, or of this one and starts after the time.
size_t events_started_by(const Events *events, uint32_t thread, int64_t time, size_t hint);
