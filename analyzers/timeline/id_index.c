#include "analyzers/timeline/id_index.h"

static inline bool entry_precedes(const void *context, uint32_t a, uint32_t b) {
  const IdEntry *entries = context;
  return entries[a].id != entries[b].id ? entries[a].id < entries[b].id : entries[a].time < entries[b].time;
}

void id_index_seal(IdIndex *index) {
  index->order = rows_in_order(index->entries.count);
  sort_rows(index->order, index->entries.count, entry_precedes, index->entries.items);
}

static inline const IdEntry *entry_at(const IdIndex *index, size_t position) {
  return &index->entries.items[index->order[position]];
}

static bool has_id_at(const IdIndex *index, size_t position, int64_t id) {
  return position < index->entries.count && entry_at(index, position)->id == id;
}

typedef struct {
  const IdIndex *index;
  int64_t id, time;
} Search;

static inline bool is_not_after(const void *context, size_t position) {
  const Search *search = context;
  const IdEntry *entry = entry_at(search->index, position);
  return entry->id != search->id ? entry->id < search->id : entry->time <= search->time;
}

const IdEntry *id_index_find(IdIndex *index, int64_t id, int64_t time) {
  size_t after =
      search_near(index->last_found + 1, index->entries.count, is_not_after, &(Search){index, id, time});
  index->last_found = has_id_at(index, after - 1, id) ? after - 1 : after;
  return has_id_at(index, index->last_found, id) ? entry_at(index, index->last_found) : NULL;
}

bool id_index_found_is_shared(const IdIndex *index) {
  int64_t id = entry_at(index, index->last_found)->id;
  return has_id_at(index, index->last_found - 1, id) || has_id_at(index, index->last_found + 1, id);
}

void id_index_free(IdIndex *index) {
  vec_free(&index->entries);
  free(index->order);
}

typedef struct {
  const uint32_t *threads;
  uint32_t thread;
} ThreadSearch;

static inline bool is_not_of_later_thread(const void *context, size_t row) {
  const ThreadSearch *search = context;
  return search->threads[row] <= search->thread;
}

size_t events_end_of_thread(const Events *events, size_t row) {
  return search_near(row, events->count, is_not_of_later_thread,
                     &(ThreadSearch){events->thread, events->thread[row]});
}

typedef struct {
  const Events *host;
  uint32_t thread;
  int64_t time;
} Place;

static inline bool starts_by(const void *context, size_t row) {
  const Place *place = context;
  const Events *host = place->host;
  return host->thread[row] != place->thread ? host->thread[row] < place->thread
                                            : host->start[row] <= place->time;
}

size_t events_started_by(const Events *events, uint32_t thread, int64_t time, size_t hint) {
  return search_near(hint, events->count, starts_by, &(Place){events, thread, time});
}
