// A stable merge sort of row numbers. It takes linear time on rows that come as a few sorted runs, as a
// profiler's do, and is inlined so that the comparison is too.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef bool (*RowPrecedes)(const void *context, uint32_t a, uint32_t b);
typedef Vec(uint32_t) Rows;

static inline uint32_t *rows_in_order(size_t count) {
  uint32_t *rows = NEW_ARRAY(uint32_t, count);
  for (size_t i = 0; i < count; i++)
    rows[i] = (uint32_t)i;
  return rows;
}

// Merges rows[begin, middle) with rows[middle, end), setting aside only the second run.
ALWAYS_INLINE void merge_runs(uint32_t *rows, size_t begin, size_t middle, size_t end, Rows *spare,
                              RowPrecedes precedes, const void *context) {
  size_t right = end - middle;
  vec_reserve(spare, right);
  memcpy(spare->items, rows + middle, right * sizeof *rows);
  while (right > 0) {
    uint32_t row = spare->items[--right];
    while (middle > begin && precedes(context, row, rows[middle - 1]))
      rows[--end] = rows[--middle];
    rows[--end] = row;
  }
}

ALWAYS_INLINE void sort_rows(uint32_t *rows, size_t count, RowPrecedes precedes, const void *context) {
  // Each run that waits is over twice as long as the next, so 64 is room for all.
  size_t starts[64], waiting = 0;
  Rows spare = {0};
  for (size_t end = 0; end < count;) {
    starts[waiting++] = end++;
    while (end < count && !precedes(context, rows[end], rows[end - 1]))
      end++;
    for (; waiting > 1; waiting--) {
      size_t begin = starts[waiting - 2], middle = starts[waiting - 1];
      if (end < count && middle - begin > 2 * (end - middle))
        break;
      merge_runs(rows, begin, middle, end, &spare, precedes, context);
    }
  }
  vec_free(&spare);
}

static inline bool has_smaller_value(const void *values, uint32_t a, uint32_t b) {
  return ((const int64_t *)values)[a] < ((const int64_t *)values)[b];
}

// Sorts rows by their entries in a column, such as their starts.
static inline void sort_rows_by(uint32_t *rows, size_t count, const int64_t *values) {
  sort_rows(rows, count, has_smaller_value, values);
}
