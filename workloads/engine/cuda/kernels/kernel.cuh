// What all kernels share: launching, and moving values between memory and fp32 registers.
#pragma once

#include "workloads/engine/cuda/kernels/jobs.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>

constexpr unsigned WARP = 32, USUAL_BLOCK = 256, LARGEST_BLOCK = 1024;

// The bound keeps a kernel to few enough registers for a block of any size.
#define KERNEL __global__ void __launch_bounds__(LARGEST_BLOCK)
#define FOR_DTYPE(kernel, dtype) \
  ((dtype) == FLOAT16 ? &kernel<__half> : (dtype) == BFLOAT16 ? &kernel<__nv_bfloat16> : &kernel<float>)

struct Grid {
  int64_t blocks;
  dim3 block;
};

template <typename Job> cudaError_t launch(void (*kernel)(Job), Grid grid, Job job, cudaStream_t stream) {
  void *arguments[] = {&job};
  return grid.blocks > INT32_MAX
             ? cudaErrorInvalidConfiguration
             : cudaLaunchKernel(kernel, dim3((unsigned)grid.blocks), grid.block, arguments, 0, stream);
}

__host__ __device__ inline int64_t divide_up(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}

__host__ __device__ constexpr int64_t lesser(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// The least power of two that covers `count`, within the limits, which are powers of two.
inline unsigned threads_for(int64_t count, unsigned least, unsigned most) {
  unsigned threads = least;
  while (threads < most && threads < count)
    threads *= 2;
  return threads;
}

inline Grid thread_for_each(int64_t count) {
  return {divide_up(count, USUAL_BLOCK), dim3(USUAL_BLOCK)};
}

__device__ inline int64_t thread_index() {
  return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

// N neighbours in memory, aligned so that they move in the fewest accesses.
template <typename T, int N> struct alignas(lesser(sizeof(T) * N, VECTOR_BYTES)) Pack { T at[N]; };

template <int N> struct Floats { float at[N]; };

#define EACH(k, N) _Pragma("unroll") for (int k = 0; k < (N); k++)

template <typename T, int N> __device__ Floats<N> load(const void *data, int64_t index) {
  Pack<T, N> pack = *(const Pack<T, N> *)((const T *)data + index);
  Floats<N> values;
  EACH(k, N) values.at[k] = (float)pack.at[k];
  return values;
}

template <typename T, int N> __device__ void store(void *data, int64_t index, Floats<N> values) {
  Pack<T, N> pack;
  EACH(k, N) pack.at[k] = (T)values.at[k];
  *(Pack<T, N> *)((T *)data + index) = pack;
}

template <typename T> __device__ float get(const void *data, int64_t index) {
  return (float)((const T *)data)[index];
}

template <typename T> __device__ void put(void *data, int64_t index, float value) {
  ((T *)data)[index] = (T)value;
}
