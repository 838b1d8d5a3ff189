// Explicit vectors, for kernels that move values between lanes.
#pragma once

#include "workloads/engine/cpu/kernels/kernels.h"

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t IntLanes __attribute__((vector_size(LANES * sizeof(int32_t))));

#if LANES == 16
#define EACH_LANE(f) \
  f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#elif LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#endif

#define SAME_LANE(i) (i)
#define HALF_LANE(i) ((i) / 2)
#define EVEN_LANE(i) (2 * (i))
#define ODD_LANE(i) (2 * (i) + 1)

static inline Lanes lanes_load(const float *from) {
  Lanes lanes;
  memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

// Of the two vectors as one list.
static inline Lanes even_lanes(Lanes first, Lanes second) {
  return __builtin_shufflevector(first, second, EACH_LANE(EVEN_LANE));
}

static inline Lanes odd_lanes(Lanes first, Lanes second) {
  return __builtin_shufflevector(first, second, EACH_LANE(ODD_LANE));
}

// Each lane of the first half, twice.
static inline Lanes doubled_lanes(Lanes lanes) {
  return __builtin_shufflevector(lanes, lanes, EACH_LANE(HALF_LANE));
}

// Dealing even and odd lanes apart, once for each bit of a lane's number, swaps rows and columns.
ALWAYS_INLINE void transpose_lanes(Lanes rows[LANES]) {
#pragma GCC unroll 4
  for (int bit = 1; bit < LANES; bit *= 2) {
    Lanes dealt[LANES];
#pragma GCC unroll 8
    for (int i = 0; i < LANES / 2; i++) {
      dealt[i] = even_lanes(rows[2 * i], rows[2 * i + 1]);
      dealt[i + LANES / 2] = odd_lanes(rows[2 * i], rows[2 * i + 1]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
      rows[i] = dealt[i];
  }
}

static inline float lanes_sum(Lanes lanes) {
#pragma GCC unroll 4
  for (int bit = 1; bit < LANES; bit *= 2)
    lanes = even_lanes(lanes, lanes) + odd_lanes(lanes, lanes);
  return lanes[0];
}

// Lane i of the result is the sum of vector i. It spoils the vectors.
ALWAYS_INLINE Lanes sum_each(Lanes vectors[LANES]) {
#pragma GCC unroll 4
  for (int count = LANES / 2; count > 0; count /= 2)
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
      vectors[i] =
          even_lanes(vectors[2 * i], vectors[2 * i + 1]) + odd_lanes(vectors[2 * i], vectors[2 * i + 1]);
  return vectors[0];
}
