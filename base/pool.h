// Interning: equal byte strings get the same id, counted from 0 in order of arrival. Keys may be text or
// structs without padding, so this is also the project's hash table. All zeros is an empty pool.
#pragma once

#include "base/arena.h"
#include "base/number.h"

typedef struct {
  const char *bytes; // terminated, and stable until the pool is freed
  uint32_t length, hash;
} PoolEntry;

typedef struct {
  Vec(PoolEntry) entries;
  uint32_t *slots; // an id plus one, or 0
  size_t slot_mask;
  Arena arena;
} Pool;

static inline uint64_t load_u64(const char *p) {
  uint64_t word;
  memcpy(&word, p, sizeof word);
  return word;
}

static inline uint64_t hash_mix(uint64_t a, uint64_t b) {
  unsigned __int128 product = (unsigned __int128)(a ^ 0x9E3779B97F4A7C15U) * (b ^ 0xD6E8FEB86659FD93U);
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Keys are read in words of eight bytes, which is slow right after they were written in halves.
static inline uint64_t pair_of_ids(uint32_t high, uint32_t low) {
  return (uint64_t)high << 32 | low;
}

static inline uint32_t hash_bytes(const char *p, size_t length) {
  uint64_t state = length, last = 0;
  if (length < 8) {
    for (size_t i = 0; i < length;
         i++) // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot follow an integer's bytes
      last = last << 8 | (unsigned char)p[i];
  } else {
    last = load_u64(p + length - 8);
    size_t i = 0;
    for (; i + 16 < length; i += 16)
      state = state * 31 + hash_mix(load_u64(p + i), load_u64(p + i + 8));
    state ^= load_u64(p + min_size(i, length - 8));
  }
  uint64_t hash = hash_mix(state, last);
  return (uint32_t)(hash ^ hash >> 32);
}

static inline uint32_t pool_find_hashed(const Pool *pool, const char *bytes, size_t length, uint32_t hash) {
  if (!pool->slots)
    return NONE;
  for (size_t slot = hash & pool->slot_mask; pool->slots[slot]; slot = (slot + 1) & pool->slot_mask) {
    const PoolEntry *entry = &pool->entries.items[pool->slots[slot] - 1];
    if (entry->hash == hash && entry->length == length && memcmp(entry->bytes, bytes, length) == 0)
      return pool->slots[slot] - 1;
  }
  return NONE;
}

uint32_t pool_add_hashed(Pool *pool, const char *bytes, size_t length, uint32_t hash);

// The id of the bytes, or NONE.
static inline uint32_t pool_find(const Pool *pool, const void *bytes, size_t length) {
  return pool_find_hashed(pool, bytes, length, hash_bytes(bytes, length));
}

static inline uint32_t pool_intern(Pool *pool, const void *bytes, size_t length) {
  uint32_t hash = hash_bytes(bytes, length), id = pool_find_hashed(pool, bytes, length, hash);
  return id != NONE ? id : pool_add_hashed(pool, bytes, length, hash);
}

static inline uint32_t pool_intern_slice(Pool *pool, Slice text) {
  return pool_intern(pool, text.begin, slice_length(text));
}

static inline uint32_t pool_intern_text(Pool *pool, const char *text) {
  return pool_intern(pool, text, strlen(text));
}

static inline size_t pool_count(const Pool *pool) {
  return pool->entries.count;
}

static inline const char *pool_text(const Pool *pool, uint32_t id) {
  return pool->entries.items[id].bytes;
}

static inline Slice pool_slice(const Pool *pool, uint32_t id) {
  const PoolEntry *entry = &pool->entries.items[id];
  return (Slice){entry->bytes, entry->bytes + entry->length};
}

static inline uint32_t pool_hash(const Pool *pool, uint32_t id) {
  return pool->entries.items[id].hash;
}

// The struct that was interned under `id`.
static inline const void *pool_key(const Pool *pool, uint32_t id) {
  return pool->entries.items[id].bytes;
}

// The pool's own copy of the text, or NULL for NULL. Equal texts give equal pointers.
const char *pool_keep(Pool *pool, const char *text);
void pool_free(Pool *pool);
