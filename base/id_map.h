// A map from any 64-bit id to a number. All zeros is an empty one.
#pragma once

#include "base/pool.h"

typedef struct {
  Pool ids;
  Vec(int64_t) values;
} IdMap;

// Where the value of `id` is kept, until the next id is added. A new id has BLANK.
static inline int64_t *id_map_at(IdMap *map, int64_t id) {
  uint32_t index = pool_intern(&map->ids, &id, sizeof id);
  vec_extend(&map->values, (size_t)index + 1, BLANK);
  return &map->values.items[index];
}

static inline int64_t id_map_get(const IdMap *map, int64_t id) {
  uint32_t index = pool_find(&map->ids, &id, sizeof id);
  return index == NONE ? BLANK : map->values.items[index];
}

static inline void id_map_free(IdMap *map) {
  pool_free(&map->ids);
  vec_free(&map->values);
}
