// What the kernels share. They are plain loops that the compiler vectorizes, except where lanes must be
// moved.
#pragma once

#include "base/number.h"
#include "base/sort.h"
#include "workloads/engine/cpu/cpu.h"

#include <math.h>
#include <omp.h>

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
    FOR_THIS_SET(add_rows)(Backend *backend), FOR_THIS_SET(add_convolution)(Backend *backend),
    FOR_THIS_SET(add_pooling)(Backend *backend), FOR_THIS_SET(add_training)(Backend *backend);

#define PRAGMA(text) _Pragma(#text)
#define VECTORIZED PRAGMA(omp simd)
#define VECTORIZED_SUM(...) PRAGMA(omp simd reduction(+ : __VA_ARGS__))

// A part of a range, for one thread.
typedef struct {
  int64_t begin, end;
  int thread;
} Share;

// Runs task(context, share) over [0, count). With one thread, OpenMP is not even entered.
ALWAYS_INLINE void share_out(int threads, int64_t count, void (*task)(const void *context, Share share),
                             const void *context) {
  if (threads <= 1 || count <= 1) {
    task(context, (Share){0, count, 0});
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    int thread = omp_get_thread_num(), team = omp_get_num_threads();
    task(context, (Share){count * thread / team, count * (thread + 1) / team, thread});
  }
}

static inline float *floats(const Tensor *tensor) {
  return tensor->data;
}

// e^x = 2^n e^r with |r| <= ln(2) / 2, where seven terms of the series reach a float's precision. Unlike
// expf, it vectorizes.
static inline float fast_exp(float x) {
  const float ROUNDER = 12582912, LN2_HIGH = 0.693359375F, LN2_LOW = -2.12194440e-4F;
  float clamped = x < -87  ? -87
                  : x > 88 ? 88
                           : x,
        shifted = clamped * (float)M_LOG2E + ROUNDER, n = shifted - ROUNDER;
  float r = clamped - n * LN2_HIGH - n * LN2_LOW;
  float series =
      1 + r * (1 + r * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  union {
    float value;
    uint32_t bits;
  } power = {shifted};
  power.bits = (power.bits + 127) << 23;
  return x < -87 ? 0 : x > 88.73F ? INFINITY : series * power.value;
}

// Returns the log of the denominator. `y` may be `x`.
static inline float softmax_row(float *y, const float *x, int64_t count) {
  float largest = -INFINITY, sum = 0;
#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < count; i++)
    largest = x[i] > largest ? x[i] : largest;
  VECTORIZED_SUM(sum)
  for (int64_t i = 0; i < count; i++)
    sum += y[i] = fast_exp(x[i] - largest);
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
