// What the kernels use of CUDA C++, for the host's compiler.
#pragma once

#include "tests/cuda/emulator/emulator.h"

#undef __shared__
#undef __launch_bounds__
#undef __grid_constant__
#define __shared__ static // one block runs at a time
#define __launch_bounds__(threads)
#define __grid_constant__
#define __syncthreads wait_for_block

inline float __shfl_xor_sync(unsigned lanes, float value, int lane_mask) {
  RULE(lanes == ~0U);
  return swap_in_warp(value, (unsigned)lane_mask);
}

inline unsigned atomicInc(unsigned *address, unsigned last) {
  unsigned old = *address;
  *address = old >= last ? 0 : old + 1;
  return old;
}

template <typename Job>
cudaError_t cudaLaunchKernel(void (*kernel)(Job), dim3 grid, dim3 block, void **arguments, size_t,
                             cudaStream_t) {
  struct Launch {
    void (*kernel)(Job);
    dim3 grid, block;
    Job job;
  } launch = {kernel, grid, block, *(Job *)arguments[0]};
  Work *work = [](void *self) {
    Work *thread = [](void *same) { ((Launch *)same)->kernel(((Launch *)same)->job); };
    run_grid(((Launch *)self)->grid, ((Launch *)self)->block, thread, self);
  };
  enqueue_own((const void *)kernel, work, &launch, sizeof launch);
  return cudaSuccess;
}
