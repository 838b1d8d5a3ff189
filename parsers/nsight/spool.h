// Rows of integers that wait their turn. Each is stored as a bit for each column that differs from the row
// before, and then those differences, in as few bytes as they need: about a quarter of what its event will
// take.
#pragma once

#include "parsers/protobuf/wire.h"

enum { SPOOL_MOST_COLUMNS = 16 };

// All zeros but the width is an empty spool.
typedef struct {
  size_t width;
  Buffer bytes;
  int64_t row[SPOOL_MOST_COLUMNS]; // the last one added or taken
  size_t taken;
} Spool;

static inline void spool_add(Spool *spool, const int64_t *row) {
  vec_reserve(&spool->bytes, spool->bytes.count + (size_t)(SPOOL_MOST_COLUMNS + 1) * LONGEST_VARINT);
  uint64_t changed = 0;
  for (size_t i = 0, width = spool->width; i < width; i++)
    changed |= (uint64_t)(row[i] != spool->row[i]) << i;
  char *out = write_varint(spool->bytes.items + spool->bytes.count, changed);
  for (; changed; changed &= changed - 1) {
    int i = __builtin_ctzll(changed);
    uint64_t change = (uint64_t)row[i] - (uint64_t)spool->row[i];
    out = write_varint(out, change << 1 ^ -(change >> 63)); // the sign goes to the lowest bit
    spool->row[i] = row[i];
  }
  spool->bytes.count = (size_t)(out - spool->bytes.items);
}

// After the last row has been added.
static inline void spool_seal(Spool *spool) {
  memset(spool->row, 0, sizeof spool->row);
  spool->bytes.items = memory_trim(spool->bytes.items, spool->bytes.capacity = spool->bytes.count, 1);
}

// Puts the next row, from the first on, into `row`. False after the last.
static inline bool spool_take(Spool *spool) {
  Slice rest = {spool->bytes.items + spool->taken, spool->bytes.items + spool->bytes.count};
  uint64_t changed;
  if (!read_varint(&rest, &changed))
    return false;
  for (; changed; changed &= changed - 1) {
    int64_t *cell = &spool->row[__builtin_ctzll(changed)];
    uint64_t folded = 0;
    read_varint(&rest, &folded);
    *cell = (int64_t)((uint64_t)*cell + (folded >> 1 ^ -(folded & 1)));
  }
  spool->taken = (size_t)(rest.begin - spool->bytes.items);
  return true;
}
