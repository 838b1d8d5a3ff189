// Finds events by an id that need not be unique: a correlation, a flow's id, a sequence number.
#pragma once

#include "base/search.h"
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

// In a table that is sorted for nesting, the first row of the next thread.
size_t events_end_of_thread(const Events *events, size_t row);
// In such a table, the first row that is of a later thread, or of this one and starts after the time.
size_t events_started_by(const Events *events, uint32_t thread, int64_t time, size_t hint);
