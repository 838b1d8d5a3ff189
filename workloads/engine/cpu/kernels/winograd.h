// Winograd's way to filter a row: 4 outputs of up to 5 taps from 8 products, rather than 20.
//
// A tile's inputs and the taps are each taken to 8 points, where they multiply one by one, and the outputs
// are taken back from the products. Gradients pass through the same three transforms the other way.
#pragma once

#include "workloads/engine/cpu/kernels/lanes.h"

// The points are 0, infinity, and the pairs +-1, +-2 and +-1/2.
enum { AT_ZERO, AT_INFINITY, AT_ONE, POINTS = 8, PAIRS = 3, TILE_OUTPUTS = 4, MOST_TAPS = 5 };

// What each of `length` values counts for at each point. At a pair's negative point, the odd ones change
// sign.
typedef struct {
  int length;
  float zero[POINTS], infinity[POINTS], pairs[PAIRS][POINTS];
} Transform;

static const Transform OF_INPUTS = {
    POINTS,
    {1, 0, -5.25F, 0, 5.25F, 0, -1, 0},
    {0, -1, 0, 5.25F, 0, -5.25F, 0, 1},
    {{0, 1, 1, -4.25F, -4.25F, 1, 1}, {0, 0.5F, 0.25F, -2.5F, -1.25F, 2, 1}, {0, 2, 4, -2.5F, -5, 0.5F, 1}}};
static const Transform OF_TAPS = {MOST_TAPS,
                                  {1},
                                  {0, 0, 0, 0, 1},
                                  {{-2.0F / 9, -2.0F / 9, -2.0F / 9, -2.0F / 9, -2.0F / 9},
                                   {1.0F / 90, 2.0F / 90, 4.0F / 90, 8.0F / 90, 16.0F / 90},
                                   {32.0F / 45, 16.0F / 45, 8.0F / 45, 4.0F / 45, 2.0F / 45}}};
static const Transform OF_OUTPUTS = {
    TILE_OUTPUTS, {1}, {0, 0, 0, 1}, {{1, 1, 1, 1}, {1, 2, 4, 8}, {1, 0.5F, 0.25F, 0.125F}}};

// Rows of values, and the same as points: `tiles` for each row, and all rows' for one point together.
typedef struct {
  Lanes *values, *points;
  int64_t count, width, tiles;
} TiledRows;

// Unlike 0, this changes nothing that it is added to, so the compiler drops it.
#define EMPTY_SUM (-(Lanes){0})

ALWAYS_INLINE void add_multiple(Lanes *sum, float factor, Lanes value) {
  if (factor != 0)
    *sum += factor * value;
}

// Values past the row's end, from `present` on, count as 0.
ALWAYS_INLINE void tile_to_points(const Transform *transform, Lanes *points, int64_t point_stride,
                                  const Lanes *values, int64_t present) {
  Lanes zero = EMPTY_SUM, infinity = EMPTY_SUM,
        halves[2][PAIRS] = {{EMPTY_SUM, EMPTY_SUM, EMPTY_SUM}, {EMPTY_SUM, EMPTY_SUM, EMPTY_SUM}};
#pragma GCC unroll 8
  for (int i = 0; i < transform->length; i++) {
    Lanes value = i < present ? values[i] : (Lanes){0};
    add_multiple(&zero, transform->zero[i], value);
    add_multiple(&infinity, transform->infinity[i], value);
#pragma GCC unroll 3
    for (int pair = 0; pair < PAIRS; pair++)
      add_multiple(&halves[i % 2][pair], transform->pairs[pair][i], value);
  }
  points[AT_ZERO * point_stride] = zero;
  points[AT_INFINITY * point_stride] = infinity;
#pragma GCC unroll 3
  for (int pair = 0; pair < PAIRS; pair++) {
    points[(AT_ONE + 2 * pair) * point_stride] = halves[0][pair] + halves[1][pair];
    points[(AT_ONE + 2 * pair + 1) * point_stride] = halves[0][pair] - halves[1][pair];
  }
}

// The first `shared` values are the last tile's too, so it adds to them.
ALWAYS_INLINE void tile_from_points(const Transform *transform, const Lanes *points, int64_t point_stride,
                                    Lanes *values, int64_t present, int shared) {
  Lanes zero = points[AT_ZERO * point_stride], infinity = points[AT_INFINITY * point_stride],
        halves[2][PAIRS];
#pragma GCC unroll 3
  for (int pair = 0; pair < PAIRS; pair++) {
    const Lanes *positive = points + (AT_ONE + 2 * pair) * point_stride, *negative = positive + point_stride;
    halves[0][pair] = *positive + *negative;
    halves[1][pair] = *positive - *negative;
  }
#pragma GCC unroll 8
  for (int i = 0; i < transform->length; i++) {
    if (i >= present)
      return;
    Lanes value = i < shared ? values[i] : EMPTY_SUM;
    add_multiple(&value, transform->zero[i], zero);
    add_multiple(&value, transform->infinity[i], infinity);
#pragma GCC unroll 3
    for (int pair = 0; pair < PAIRS; pair++)
      add_multiple(&value, transform->pairs[pair][i], halves[i % 2][pair]);
    values[i] = value;
  }
}

ALWAYS_INLINE void rows_to_points(const Transform *transform, TiledRows rows) {
  for (int64_t row = 0; row < rows.count; row++)
    for (int64_t tile = 0, first = 0; tile < rows.tiles; tile++, first += TILE_OUTPUTS)
      tile_to_points(transform, rows.points + row * rows.tiles + tile, rows.count * rows.tiles,
                     rows.values + row * rows.width + first, rows.width - first);
}

ALWAYS_INLINE void rows_from_points(const Transform *transform, TiledRows rows) {
  for (int64_t row = 0; row < rows.count; row++)
    for (int64_t tile = 0, first = 0; tile < rows.tiles; tile++, first += TILE_OUTPUTS)
      tile_from_points(transform, rows.points + row * rows.tiles + tile, rows.count * rows.tiles,
                       rows.values + row * rows.width + first, rows.width - first,
                       tile > 0 ? transform->length - TILE_OUTPUTS : 0);
}
