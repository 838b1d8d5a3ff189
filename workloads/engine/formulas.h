// Arithmetic that every back end must do alike. Device code includes this too.
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define FORMULA static inline __host__ __device__
#else
#define FORMULA static inline
#endif

FORMULA uint32_t scramble(uint32_t x) {
  x = (x ^ x >> 16) * 0x7FEB352DU;
  x = (x ^ x >> 15) * 0x846CA68BU;
  return x ^ x >> 16;
}

// 0 with probability p, else 1 / (1 - p).
FORMULA float dropout_scale(uint32_t state, uint32_t index, float p) {
  float uniform = (float)(int32_t)(scramble(index * 0x9E3779B9U + scramble(state)) >> 8) * (1.0F / 16777216);
  return uniform < p ? 0 : 1 / (1 - p);
}
