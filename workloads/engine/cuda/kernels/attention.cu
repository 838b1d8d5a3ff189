// Attention for any sizes and strides, where cuDNN's does not apply. A block computes one row of a result,
// and works out each weight again when it needs it: no memory, but no great speed.
#include "workloads/engine/cuda/kernels/reduce.cuh"

constexpr unsigned TEAM = 64;

// One head of one sample.
template <typename T> struct Head {
  const AttentionJob &job;
  int64_t index; // among all samples' heads

  __device__ T *row(const Heads &tensor, int64_t position) const {
    return (T *)tensor.data + index / job.heads * tensor.batch_stride +
           index % job.heads * tensor.head_stride + position * tensor.position_stride;
  }

  __device__ float dot(const T *a, const T *b) const {
    float total = 0;
    for (int64_t i = 0; i < job.features; i++)
      total += (float)a[i] * (float)b[i];
    return total;
  }

  __device__ float score(int64_t query, int64_t key) const {
    return dot(row(job.query, query), row(job.key, key)) * job.scale;
  }

  __device__ float weight(int64_t query, int64_t key) const {
    return expf(score(query, key) - job.log_sums[index * job.queries + query]);
  }

  // The gradient of the query's dot product with the key.
  __device__ float grad_product(int64_t query, int64_t key) const {
    const T *grad = row(job.grad_out, query);
    return weight(query, key) * (dot(grad, row(job.value, key)) - dot(grad, row(job.out, query))) * job.scale;
  }

  // The whole block sets `out` to the sum of factor_of(i) times row i, over `count` rows.
  template <typename Factor>
  __device__ void mix(T *out, const Heads &rows, int64_t count, Factor factor_of) const {
    __shared__ float factors[TEAM];
    const T *first_row = row(rows, 0);
    for (int64_t first_feature = 0; first_feature < job.features; first_feature += TEAM) {
      int64_t feature = first_feature + threadIdx.x;
      float total = 0;
      for (int64_t first = 0; first < count; first += TEAM) {
        if (first + threadIdx.x < count)
          factors[threadIdx.x] = factor_of(first + threadIdx.x);
        __syncthreads();
        for (int64_t i = first; feature < job.features && i < lesser(first + TEAM, count); i++)
          total += factors[i - first] * (float)first_row[i * rows.position_stride + feature];
        __syncthreads();
      }
      if (feature < job.features)
        out[feature] = (T)total;
    }
  }
};

static Grid block_for_each(const AttentionJob &job, int64_t positions) {
  return {job.batch * job.heads * positions, dim3(TEAM)};
}

template <typename T> __global__ void attention_kernel(const __grid_constant__ AttentionJob job) {
  Head<T> head = {job, blockIdx.x / job.queries};
  int64_t query = blockIdx.x % job.queries;
  float peak = -INFINITY, total = 0;
  for (int64_t key = threadIdx.x; key < job.keys; key += TEAM)
    peak = fmaxf(peak, head.score(query, key));
  peak = across_team<MAXIMUM>(peak);
  for (int64_t key = threadIdx.x; key < job.keys; key += TEAM)
    total += expf(head.score(query, key) - peak);
  total = across_team<SUM>(total);
  if (threadIdx.x == 0)
    job.log_sums[blockIdx.x] = peak + logf(total);
  head.mix(head.row(job.out, query), job.value, job.keys,
           [&](int64_t key) { return expf(head.score(query, key) - peak) / total; });
}

cudaError_t launch_attention(AttentionJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(attention_kernel, job.dtype), block_for_each(job, job.queries), job, stream);
}

template <typename T> __global__ void attention_grad_query_kernel(const __grid_constant__ AttentionJob job) {
  Head<T> head = {job, blockIdx.x / job.queries};
  int64_t query = blockIdx.x % job.queries;
  head.mix(head.row(job.grad_query, query), job.key, job.keys,
           [&](int64_t key) { return head.grad_product(query, key); });
}

cudaError_t launch_attention_grad_query(AttentionJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(attention_grad_query_kernel, job.dtype), block_for_each(job, job.queries), job,
                stream);
}

template <typename T>
__global__ void attention_grad_key_value_kernel(const __grid_constant__ AttentionJob job) {
  Head<T> head = {job, blockIdx.x / job.keys};
  int64_t key = blockIdx.x % job.keys;
  head.mix(head.row(job.grad_key, key), job.query, job.queries,
           [&](int64_t query) { return head.grad_product(query, key); });
  head.mix(head.row(job.grad_value, key), job.grad_out, job.queries,
           [&](int64_t query) { return head.weight(query, key); });
}

cudaError_t launch_attention_grad_key_value(AttentionJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(attention_grad_key_value_kernel, job.dtype), block_for_each(job, job.keys), job,
                stream);
}
