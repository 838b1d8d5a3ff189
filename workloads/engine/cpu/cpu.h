// The CPU back end. Its kernels are compiled once for each instruction set, and it takes the best at run
// time.
#pragma once

#include "workloads/engine/backend.h"

typedef struct {
  Backend backend;
  char name[64];
  int threads;
  size_t allocated, capacity;
  float *scratch;
  size_t scratch_floats;
} CpuBackend;

// Working memory for one kernel, aligned for any vector. It grows and is kept.
float *cpu_scratch(Backend *backend, int64_t floats);

// Waking a thread, and moving data into its cache, costs about as much as this many simple operations.
enum { WORK_FOR_A_THREAD = 100000 };

static inline int threads_for(const Backend *backend, int64_t work) {
  int64_t worthwhile = work / WORK_FOR_A_THREAD, available = ((const CpuBackend *)backend)->threads;
  return (int)(worthwhile < 1 ? 1 : worthwhile < available ? worthwhile : available);
}

// Row-major c = a b + beta c, with the strides of `a` and `b` telling whether they are transposed.
typedef struct {
  const float *data;
  int64_t row_stride, column_stride;
} Matrix;

void multiply(float *c, int64_t c_stride, Matrix a, Matrix b, int64_t rows, int64_t columns, int64_t inner,
              float alpha, float beta);

float half_to_float(uint16_t half);
uint16_t float_to_half(float value);

void cpu_kernels_portable(Backend *backend), cpu_kernels_avx2(Backend *backend),
    cpu_kernels_avx512(Backend *backend);
