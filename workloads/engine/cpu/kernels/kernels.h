// What the kernels share. They are plain loops that the compiler vectorizes, except where lanes must be
// moved.
#pragma once

#include "base/number.h"
#include "base/sort.h"
#include "workloads/engine/cpu/cpu.h"
#include "workloads/engine/cpu/memory.h"

#include <math.h>

#if defined(KERNELS_AVX512)
#define FOR_THIS_SET(name) name##_avx512
#define LANES 16
#elif defined(KERNELS_AVX2)
#define FOR_THIS_SET(name) name##_avx2
#define LANES 8
#else
#define FOR_THIS_SET(name) name##_portable
#define LANES 4
#endif

// Each file fills in its part of the back end.
void FOR_THIS_SET(add_pointwise)(Backend *backend), FOR_THIS_SET(add_products)(Backend *backend),
    FOR_THIS_SET(add_attention)(Backend *backend), FOR_THIS_SET(add_rows)(Backend *backend),
    FOR_THIS_SET(add_convolution)(Backend *backend), FOR_THIS_SET(add_pooling)(Backend *backend),
    FOR_THIS_SET(add_training)(Backend *backend);

#define PRAGMA(text) _Pragma(#text)
#define VECTORIZED PRAGMA(omp simd)
#define VECTORIZED_SUM(...) PRAGMA(omp simd reduction(+ : __VA_ARGS__))

static inline int64_t divide_up(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}

static inline float *floats(const Tensor *tensor) {
  return tensor->data;
}

// e^x = 2^n e^r with |r| <= ln(2) / 2, where seven terms of the series reach a float's precision. Unlike
// expf, it vectorizes. It is for x up to 88, as in a softmax.
static inline float bounded_exp(float x) {
  const float ROUNDER = 12582912, LN2_HIGH = 0.693359375F, LN2_LOW = -2.12194440e-4F;
  float shifted = x * (float)M_LOG2E + ROUNDER, n = shifted - ROUNDER, r = x - n * LN2_HIGH - n * LN2_LOW;
  float series =
      1 + r * (1 + r * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  union {
    float value;
    uint32_t bits;
  } power = {shifted};
  power.bits = (power.bits + 127) << 23;
  return x < -87 ? 0 : series * power.value;
}

static inline float fast_exp(float x) {
  return x > 89 ? INFINITY : bounded_exp(x > 88 ? x - 1 : x) * (x > 88 ? (float)M_E : 1);
}

static inline float larger(float a, float b) {
  return a > b ? a : b;
}

// Four quarters at a time, since each maximum waits for the one before.
static inline float row_maximum(const float *x, int64_t count) {
  float largest = -INFINITY;
  int64_t quarter = count / 4;
#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < quarter; i++)
    largest =
        larger(larger(larger(x[i], x[i + quarter]), larger(x[i + 2 * quarter], x[i + 3 * quarter])), largest);
  for (int64_t i = 4 * quarter; i < count; i++)
    largest = larger(x[i], largest);
  return largest;
}

// Returns the log of the denominator. `y` may be `x`.
static inline float softmax_row(float *y, const float *x, int64_t count) {
  float largest = row_maximum(x, count), sum = 0;
  VECTORIZED_SUM(sum)
  for (int64_t i = 0; i < count; i++)
    sum += y[i] = bounded_exp(x[i] - largest);
  float inverse = 1 / sum;
  VECTORIZED
  for (int64_t i = 0; i < count; i++)
    y[i] *= inverse;
  return largest + logf(sum);
}

static inline float dot(const float *a, const float *b, int64_t count) {
  float sum = 0;
  VECTORIZED_SUM(sum)
  for (int64_t i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}
