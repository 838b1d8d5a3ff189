// Products of matrices whose elements are vectors, with an image in each lane.
#pragma once

#include "workloads/engine/cpu/kernels/lanes.h"

// A tile of sums stays in registers.
enum { TILE_ROWS = LANES == 16 ? 4 : 2, TILE_COLUMNS = 5 };

// A packed array as a matrix: element (row, column) is at row_at[row] + column_at[column].
typedef struct {
  Lanes *data;
  const int32_t *row_at, *column_at;
  int64_t rows, columns;
} Packed;

typedef struct {
  const float *data;
  int64_t row_stride, column_stride;
  const float *bias; // one for each row, or NULL
  bool accumulates;
} Filters;

// out = weights in + bias, or += if it accumulates, for one tile. At the edges the last row or column is
// worked out again and dropped.
ALWAYS_INLINE void multiply_tile(const Packed *out, Filters weights, const Packed *in, int64_t row,
                                 int64_t column, int tile_rows) {
  Lanes sums[TILE_ROWS][TILE_COLUMNS];
  const Lanes *columns[TILE_COLUMNS];
  const float *rows[TILE_ROWS];
  for (int j = 0; j < TILE_COLUMNS; j++)
    columns[j] = in->data + in->column_at[min_i64(column + j, in->columns - 1)];
#pragma GCC unroll 4
  for (int i = 0; i < tile_rows; i++) {
    int64_t at = min_i64(row + i, out->rows - 1);
    rows[i] = weights.data + at * weights.row_stride;
#pragma GCC unroll 5
    for (int j = 0; j < TILE_COLUMNS; j++)
      sums[i][j] = (Lanes){0} + (weights.bias ? weights.bias[at] : 0);
  }
  for (int64_t k = 0; k < in->rows; k++) {
#pragma GCC unroll 4
    for (int i = 0; i < tile_rows; i++)
#pragma GCC unroll 5
      for (int j = 0; j < TILE_COLUMNS; j++)
        sums[i][j] += rows[i][k * weights.column_stride] * columns[j][in->row_at[k]];
  }
#pragma GCC unroll 4
  for (int i = 0; i < tile_rows; i++)
#pragma GCC unroll 5
    for (int j = 0; j < TILE_COLUMNS; j++)
      if (row + i < out->rows && column + j < out->columns) {
        Lanes *place = out->data + out->row_at[row + i] + out->column_at[column + j];
        *place = weights.accumulates ? *place + sums[i][j] : sums[i][j];
      }
}

// Six channels make two tiles of three rather than two of four.
static inline bool prefers_shorter_tile(int64_t rows) {
  return TILE_ROWS > 2 && divide_up(rows, TILE_ROWS - 1) == divide_up(rows, TILE_ROWS);
}

ALWAYS_INLINE void multiply_packed(Packed out, Filters weights, Packed in) {
  bool is_shorter = prefers_shorter_tile(out.rows);
  for (int64_t column = 0; column < out.columns; column += TILE_COLUMNS) {
    for (int64_t row = 0; row < out.rows; row += TILE_ROWS - is_shorter) {
      if (is_shorter)
        multiply_tile(&out, weights, &in, row, column, TILE_ROWS - 1);
      else
        multiply_tile(&out, weights, &in, row, column, TILE_ROWS);
    }
  }
}

// out[i][j] += row i of `a` times row j of `b`, summed over columns and lanes, for one tile.
ALWAYS_INLINE void correlate_tile(float *out, const Packed *a, const Packed *b, int64_t row, int64_t column,
                                  int tile_rows) {
  Lanes sums[TILE_ROWS][TILE_COLUMNS] = {0};
  const Lanes *left[TILE_ROWS], *right[TILE_COLUMNS];
  for (int i = 0; i < tile_rows; i++)
    left[i] = a->data + a->row_at[min_i64(row + i, a->rows - 1)];
  for (int j = 0; j < TILE_COLUMNS; j++)
    right[j] = b->data + b->row_at[min_i64(column + j, b->rows - 1)];
  for (int64_t k = 0; k < a->columns; k++) {
#pragma GCC unroll 4
    for (int i = 0; i < tile_rows; i++)
#pragma GCC unroll 5
      for (int j = 0; j < TILE_COLUMNS; j++)
        sums[i][j] += left[i][k] * right[j][b->column_at[k]];
  }
  enum { VECTORS = (TILE_ROWS * TILE_COLUMNS + LANES - 1) / LANES };
  Lanes totals[VECTORS];
#pragma GCC unroll 4
  for (int vector = 0; vector < VECTORS; vector++) {
    Lanes some[LANES];
#pragma GCC unroll 16
    for (int i = 0, at = vector * LANES; i < LANES; i++, at++)
      some[i] = at < tile_rows * TILE_COLUMNS ? sums[at / TILE_COLUMNS][at % TILE_COLUMNS] : (Lanes){0};
    totals[vector] = sum_each(some);
  }
  for (int i = 0; i < tile_rows && row + i < a->rows; i++)
    for (int j = 0; j < TILE_COLUMNS && column + j < b->rows; j++)
      out[(row + i) * b->rows + column + j] += ((const float *)totals)[i * TILE_COLUMNS + j];
}

static inline void correlate(float *out, Packed a, Packed b) {
  bool is_shorter = prefers_shorter_tile(a.rows);
  for (int64_t row = 0; row < a.rows; row += TILE_ROWS - is_shorter) {
    for (int64_t column = 0; column < b.rows; column += TILE_COLUMNS) {
      if (is_shorter)
        correlate_tile(out, &a, &b, row, column, TILE_ROWS - 1);
      else
        correlate_tile(out, &a, &b, row, column, TILE_ROWS);
    }
  }
}
