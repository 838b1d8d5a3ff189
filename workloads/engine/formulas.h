// Arithmetic that every back end must do alike. Device code includes this too.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

// A bf16 is the upper half of a float.
FORMULA float bfloat_to_float(uint16_t bfloat) {
  uint32_t bits = (uint32_t)bfloat << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Rounds to the nearest, and to even on a tie.
FORMULA uint16_t float_to_bfloat(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
  return (uint16_t)((is_nan ? bits | 0x400000U : bits + 0x7FFFU + (bits >> 16 & 1)) >> 16);
}
