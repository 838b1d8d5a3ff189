// Rows of integers that wait their turn. Each is stored as its differences from the row before, in as few
// bytes as they need: about a quarter of what its event will take.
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
  vec_reserve(&spool->bytes, spool->bytes.count + (size_t)SPOOL_MOST_COLUMNS * LONGEST_VARINT);
  char *out = spool->bytes.items + spool->bytes.count;
  for (size_t i = 0, width = spool->width; i < width; i++) {
    uint64_t change = (uint64_t)row[i] - (uint64_t)spool->row[i];
    out = write_varint(out, change << 1 ^ -(change >> 63));
    spool->row[i] = row[i];
  }
  spool->bytes.count = (size_t)(out - spool->bytes.items);
}

// Puts the next row, from the first on, into `row`. False after the last.
static inline bool spool_take(Spool *spool) {
  if (spool->taken == spool->bytes.count)
    return false;
  if (spool->taken == 0)
    memset(spool->row, 0, sizeof spool->row);
  Slice rest = {spool->bytes.items + spool->taken, spool->bytes.items + spool->bytes.count};
  for (size_t i = 0, width = spool->width; i < width; i++) {
    uint64_t folded = 0;
    read_varint(&rest, &folded);
    spool->row[i] = (int64_t)((uint64_t)spool->row[i] + (folded >> 1 ^ -(folded & 1)));
  }
  spool->taken = (size_t)(rest.begin - spool->bytes.items);
  return true;
}
