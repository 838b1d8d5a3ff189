#include "base/pool.h"

static void place(Pool *pool, uint32_t id) {
  size_t slot = pool->entries.items[id].hash & pool->slot_mask;
  while (pool->slots[slot])
    slot = (slot + 1) & pool->slot_mask;
  pool->slots[slot] = id + 1;
}

static void grow(Pool *pool) {
  size_t slot_count = pool->slots ? 4 * (pool->slot_mask + 1) : 256;
  free(pool->slots);
  pool->slots = NEW_ZEROED(uint32_t, slot_count);
  pool->slot_mask = slot_count - 1;
  for (uint32_t id = 0; id < pool_count(pool); id++)
    place(pool, id);
}

// Each collision costs a mispredicted branch, so a pool stays sparse for as long as that is cheap.
static bool is_crowded(const Pool *pool) {
  enum { FEW_SLOTS = 1 << 14 };
  return (pool->slot_mask < FEW_SLOTS ? 8 : 2) * pool_count(pool) >= pool->slot_mask;
}

uint32_t pool_add_hashed(Pool *pool, const char *bytes, size_t length, uint32_t hash) {
  if (is_crowded(pool))
    grow(pool);
  uint32_t id = (uint32_t)pool_count(pool);
  const char *copy = arena_copy(&pool->arena, (Slice){bytes, bytes + length});
  vec_push(&pool->entries, (PoolEntry){copy, (uint32_t)length, hash});
  place(pool, id);
  return id;
}

const char *pool_keep(Pool *pool, const char *text) {
  return text ? pool_text(pool, pool_intern_text(pool, text)) : NULL;
}

void pool_free(Pool *pool) {
  vec_free(&pool->entries);
  free(pool->slots);
  arena_free(&pool->arena);
  *pool = (Pool){0};
}
