// Sums along an axis, and the losses. A loss is one block's work, so it needs no atomics.
#include "workloads/engine/cuda/kernels/reduce.cuh"

template <typename T> KERNEL sum_kernel(SumJob job) {
  int64_t column = thread_index();
  int64_t top = column / job.inner * job.length * job.inner + column % job.inner;
  bool is_column = column < job.outer * job.inner;
  float total = 0;
  for (int64_t row = threadIdx.y; is_column && row < job.length; row += blockDim.y)
    total += get<T>(job.in, top + row * job.inner);
  total = sum_down_column(total);
  if (is_column && threadIdx.y == 0)
    put<T>(job.out, column, total);
}

cudaError_t launch_sum(SumJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(sum_kernel, job.dtype),
                threads_down_columns(job.outer * job.inner, job.inner, job.length), job, stream);
}

template <typename T> KERNEL mean_squared_error_kernel(SquaredErrorJob job) {
  float total = 0;
  for (int64_t i = threadIdx.x; i < job.count; i += blockDim.x) {
    float error = get<T>(job.a, i) - get<T>(job.b, i);
    total += error * error;
  }
  total = across_team<SUM>(total);
  if (threadIdx.x == 0)
    *job.loss = total / (float)job.count;
}

cudaError_t launch_mean_squared_error(SquaredErrorJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(mean_squared_error_kernel, job.dtype), {1, one_team(job.count)}, job, stream);
}

// A warp takes a sample at a time.
template <typename T> KERNEL cross_entropy_kernel(CrossEntropyJob job) {
  unsigned lane = threadIdx.x % WARP;
  float loss = 0;
  for (int64_t sample = threadIdx.x / WARP; sample < job.batch; sample += blockDim.x / WARP) {
    int64_t start = sample * job.classes, label = job.labels[sample];
    float peak = -INFINITY, total = 0;
    for (int64_t i = lane; i < job.classes; i += WARP)
      peak = fmaxf(peak, get<T>(job.logits, start + i));
    peak = across_warp<MAXIMUM>(peak);
    for (int64_t i = lane; i < job.classes; i += WARP)
      total += expf(get<T>(job.logits, start + i) - peak);
    total = across_warp<SUM>(total);
    for (int64_t i = lane; i < job.classes; i += WARP) {
      float probability = expf(get<T>(job.logits, start + i) - peak) / total;
      put<T>(job.grad_logits, start + i, (probability - (i == label ? 1 : 0)) / (float)job.batch);
    }
    // A kernel cannot report a label that is no class, but it can spoil the loss.
    if (lane == 0)
      loss +=
          label >= 0 && label < job.classes ? logf(total) - (get<T>(job.logits, start + label) - peak) : NAN;
  }
  loss = across_team<SUM>(loss);
  if (threadIdx.x == 0)
    *job.loss = loss / (float)job.batch;
}

cudaError_t launch_cross_entropy(CrossEntropyJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(cross_entropy_kernel, job.dtype), {1, one_team(job.batch * WARP)}, job, stream);
}
