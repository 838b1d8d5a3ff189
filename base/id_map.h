// A map from any 64-bit id to a number. All zeros is an empty one.
#pragma once

#include "base/pool.h"

typedef struct {
  Vec(int64_t) by_small_id; // most files count their ids up from 0, and those need no hashing
  Pool other_ids;
  Vec(int64_t) other_values;
  bool has_ids;
} IdMap;

enum { ID_MAP_SMALL_IDS = 1 << 14 };

// Where the value of `id` is kept, until the next id is added. A new id has BLANK.
static inline int64_t *id_map_at(IdMap *map, int64_t id) {
  map->has_ids = true;
  if ((uint64_t)id < ID_MAP_SMALL_IDS) {
    vec_extend(&map->by_small_id, (size_t)id + 1, BLANK);
    return &map->by_small_id.items[id];
  }
  uint32_t index = pool_intern(&map->other_ids, &id, sizeof id);
  vec_extend(&map->other_values, (size_t)index + 1, BLANK);
  return &map->other_values.items[index];
}

static inline int64_t id_map_get(const IdMap *map, int64_t id) {
  if ((uint64_t)id < map->by_small_id.count)
    return map->by_small_id.items[id];
  uint32_t index = pool_find(&map->other_ids, &id, sizeof id);
  return index < map->other_values.count ? map->other_values.items[index] : BLANK;
}

static inline void id_map_free(IdMap *map) {
  vec_free(&map->by_small_id);
  pool_free(&map->other_ids);
  vec_free(&map->other_values);
  map->has_ids = false;
}
