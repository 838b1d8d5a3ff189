// Dropout and Adam. Their counters live on the device, so that each replay of a graph finds them advanced.
#include "workloads/engine/cuda/kernels/kernel.cuh"
#include "workloads/engine/formulas.h"

// Every thread calls this, once it is done with the counter's value. The last block to do so adds 1.
__device__ static void advance(Counter counter) {
  __syncthreads();
  if (threadIdx.x == 0 && atomicInc(counter.blocks_done, gridDim.x - 1) == gridDim.x - 1)
    ++*counter.value;
}

template <typename T> KERNEL dropout_kernel(DropoutJob job) {
  int64_t i = thread_index();
  if (i < job.count) {
    float scale = dropout_scale(*job.state.value, (uint32_t)i, job.p);
    put<T>(job.mask, i, scale);
    put<T>(job.y, i, get<T>(job.x, i) * scale);
  }
  advance(job.state);
}

cudaError_t launch_dropout(DropoutJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(dropout_kernel, job.dtype), thread_for_each(job.count), job, stream);
}

// 1 - beta^step, without the cancellation that the first steps would suffer.
__device__ static float bias_correction(float beta, uint32_t step) {
  return -expm1f((float)step * logf(beta));
}

// Each tensor has as many blocks as any other.
KERNEL adam_kernel(const __grid_constant__ AdamJob job) {
  AdamTensor tensor = job.tensors[blockIdx.x % job.count];
  int64_t first = (int64_t)(blockIdx.x / job.count) * blockDim.x + threadIdx.x;
  int64_t threads = (int64_t)(gridDim.x / job.count) * blockDim.x;
  float step_size = job.rate / bias_correction(job.beta1, *job.steps_taken.value + 1);
  float deviation_correction = sqrtf(bias_correction(job.beta2, *job.steps_taken.value + 1));
  for (int64_t i = first; i < tensor.count; i += threads) {
    float grad = tensor.grad[i];
    float mean = tensor.mean[i] = job.beta1 * tensor.mean[i] + (1 - job.beta1) * grad;
    float variance = tensor.variance[i] = job.beta2 * tensor.variance[i] + (1 - job.beta2) * grad * grad;
    tensor.value[i] -= step_size * mean / (sqrtf(variance) / deviation_correction + job.epsilon);
  }
  if (job.is_last)
    advance(job.steps_taken);
}

cudaError_t launch_adam(AdamJob job, cudaStream_t stream) {
  static_assert(sizeof job <= 4096, "the job must fit in a kernel's arguments");
  int64_t blocks_for_each = lesser(divide_up(job.longest, 4 * USUAL_BLOCK), 1024);
  return launch(adam_kernel, {blocks_for_each * job.count, dim3(USUAL_BLOCK)}, job, stream);
}
