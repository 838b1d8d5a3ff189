// Sums and maxima across threads. The order is fixed, so results repeat to the bit.
#pragma once

#include "workloads/engine/cuda/kernels/kernel.cuh"

enum Reduction { SUM, MAXIMUM };

template <Reduction R> __device__ float combine(float a, float b) {
  return R == SUM ? a + b : fmaxf(a, b);
}

template <Reduction R> __device__ float across_warp(float value) {
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    value = combine<R>(value, __shfl_xor_sync(~0U, value, distance));
  return value;
}

// A team is the threads that share a threadIdx.y: one warp, or else the whole block. All of them must call
// this, and all get the result.
template <Reduction R> __device__ float across_team(float value) {
  __shared__ float of_warp[LARGEST_BLOCK / WARP];
  value = across_warp<R>(value);
  if (blockDim.x == WARP)
    return value;
  __syncthreads(); // the last call's readers are done
  if (threadIdx.x % WARP == 0)
    of_warp[threadIdx.x / WARP] = value;
  __syncthreads();
  value = of_warp[0];
  for (unsigned warp = 1; warp < blockDim.x / WARP; warp++)
    value = combine<R>(value, of_warp[warp]);
  return value;
}

inline dim3 one_team(int64_t terms) {
  return dim3(threads_for(terms, WARP, LARGEST_BLOCK));
}

// For sums down a matrix's columns: thread_index() is a column, and its threads split the rows by
// threadIdx.y. `neighbours` is how many columns lie side by side in memory.
inline Grid threads_down_columns(int64_t columns, int64_t neighbours, int64_t rows) {
  unsigned height = threads_for(rows, 1, LARGEST_BLOCK / threads_for(neighbours, 1, WARP));
  unsigned width = threads_for(neighbours, threads_for(USUAL_BLOCK / height, 1, USUAL_BLOCK), WARP);
  return {divide_up(columns, width), dim3(width, height)};
}

// The whole block must call this. Threads whose threadIdx.y is 0 get the result.
__device__ inline float sum_down_column(float value) {
  __shared__ float partial[LARGEST_BLOCK];
  unsigned own = threadIdx.y * blockDim.x + threadIdx.x;
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    partial[own] = value;
    __syncthreads();
    if (threadIdx.y < half)
      value += partial[own + half * blockDim.x];
    __syncthreads();
  }
  return value;
}
