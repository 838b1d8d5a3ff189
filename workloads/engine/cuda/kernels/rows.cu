// Softmax and layer norm. A team takes a row and passes over it a few times; only the first pass should have
// to go further than the cache.
#include "workloads/engine/cuda/kernels/reduce.cuh"

#define FOR_WIDTH(kernel, T, rows) ((rows).are_vectors ? &kernel<T, VECTOR_BYTES / sizeof(T)> : &kernel<T, 1>)
#define FOR_ROWS(kernel, rows)                                         \
  ((rows).dtype == FLOAT16    ? FOR_WIDTH(kernel, __half, rows)        \
   : (rows).dtype == BFLOAT16 ? FOR_WIDTH(kernel, __nv_bfloat16, rows) \
                              : FOR_WIDTH(kernel, float, rows))

// A warp for a short row, and a block for a long one, which keeps the rows in flight within the cache.
static Grid team_for_each(Rows rows) {
  constexpr int64_t VALUES_PER_THREAD = 16;
  unsigned team = threads_for(divide_up(rows.length, VALUES_PER_THREAD), WARP, LARGEST_BLOCK);
  unsigned teams = team == WARP ? USUAL_BLOCK / WARP : 1;
  return {divide_up(rows.count, teams), dim3(team, teams)};
}

__device__ static int64_t row_index() {
  return (int64_t)blockIdx.x * blockDim.y + threadIdx.y;
}

// The columns at which this thread's packs of N values start.
#define EACH_PACK(column, N, rows) \
  for (int64_t column = threadIdx.x * (N); column < (rows).length; column += blockDim.x * (N))

template <typename T, int N> KERNEL softmax_kernel(SoftmaxJob job) {
  if (row_index() >= job.rows.count)
    return;
  int64_t start = row_index() * job.rows.length;
  float peak = -INFINITY, total = 0;
  EACH_PACK(column, N, job.rows) {
    Floats<N> x = load<T, N>(job.in, start + column);
    EACH(k, N) peak = fmaxf(peak, x.at[k]);
  }
  peak = across_team<MAXIMUM>(peak);
  EACH_PACK(column, N, job.rows) {
    Floats<N> x = load<T, N>(job.in, start + column);
    EACH(k, N) total += expf(x.at[k] - peak);
  }
  float inverse_total = 1 / across_team<SUM>(total);
  EACH_PACK(column, N, job.rows) {
    Floats<N> x = load<T, N>(job.in, start + column);
    EACH(k, N) x.at[k] = expf(x.at[k] - peak) * inverse_total;
    store<T>(job.out, start + column, x);
  }
}

cudaError_t launch_softmax(SoftmaxJob job, cudaStream_t stream) {
  return launch(FOR_ROWS(softmax_kernel, job.rows), team_for_each(job.rows), job, stream);
}

template <typename T, int N> KERNEL softmax_backward_kernel(SoftmaxJob job) {
  if (row_index() >= job.rows.count)
    return;
  int64_t start = row_index() * job.rows.length;
  float expected = 0;
  EACH_PACK(column, N, job.rows) {
    Floats<N> grad = load<T, N>(job.in, start + column), y = load<T, N>(job.y, start + column);
    EACH(k, N) expected += grad.at[k] * y.at[k];
  }
  expected = across_team<SUM>(expected);
  EACH_PACK(column, N, job.rows) {
    Floats<N> grad = load<T, N>(job.in, start + column), y = load<T, N>(job.y, start + column);
    EACH(k, N) grad.at[k] = y.at[k] * (grad.at[k] - expected);
    store<T>(job.out, start + column, grad);
  }
}

cudaError_t launch_softmax_backward(SoftmaxJob job, cudaStream_t stream) {
  return launch(FOR_ROWS(softmax_backward_kernel, job.rows), team_for_each(job.rows), job, stream);
}

template <typename T, int N> __device__ Floats<N> load_with_residual(const NormJob &job, int64_t index) {
  Floats<N> x = load<T, N>(job.x, index);
  if (job.residual) {
    Floats<N> residual = load<T, N>(job.residual, index);
    EACH(k, N) x.at[k] += residual.at[k];
  }
  return x;
}

template <typename T, int N> KERNEL layer_norm_kernel(NormJob job) {
  int64_t row = row_index(), start = row * job.rows.length;
  if (row >= job.rows.count)
    return;
  float total = 0, squares = 0, length = (float)job.rows.length;
  EACH_PACK(column, N, job.rows) {
    Floats<N> x = load_with_residual<T, N>(job, start + column);
    EACH(k, N) total += x.at[k];
  }
  float mean = across_team<SUM>(total) / length;
  EACH_PACK(column, N, job.rows) {
    Floats<N> x = load_with_residual<T, N>(job, start + column);
    EACH(k, N) squares += (x.at[k] - mean) * (x.at[k] - mean);
  }
  float inverse_deviation = 1 / sqrtf(across_team<SUM>(squares) / length + job.epsilon);
  EACH_PACK(column, N, job.rows) {
    Floats<N> x = load_with_residual<T, N>(job, start + column);
    Floats<N> weight = load<float, N>(job.weight, column), bias = load<float, N>(job.bias, column);
    EACH(k, N) x.at[k] = (x.at[k] - mean) * inverse_deviation * weight.at[k] + bias.at[k];
    store<T>(job.y, start + column, x);
  }
  if (threadIdx.x == 0) {
    job.mean[row] = mean;
    job.inverse_deviation[row] = inverse_deviation;
  }
}

cudaError_t launch_layer_norm(NormJob job, cudaStream_t stream) {
  return launch(FOR_ROWS(layer_norm_kernel, job.rows), team_for_each(job.rows), job, stream);
}

// The normalized input, and the gradient with respect to it.
template <int N> struct Normalized { Floats<N> value, grad; };

template <typename T, int N>
__device__ Normalized<N> load_normalized(const NormGradJob &job, int64_t row, int64_t column) {
  int64_t index = row * job.rows.length + column;
  Normalized<N> normalized = {load<T, N>(job.x, index), load<T, N>(job.grad_y, index)};
  Floats<N> weight = load<float, N>(job.weight, column);
  EACH(k, N) {
    normalized.value.at[k] = (normalized.value.at[k] - job.mean[row]) * job.inverse_deviation[row];
    normalized.grad.at[k] *= weight.at[k];
  }
  return normalized;
}

template <typename T, int N> KERNEL layer_norm_grad_input_kernel(NormGradJob job) {
  int64_t row = row_index();
  if (row >= job.rows.count)
    return;
  float mean_grad = 0, mean_product = 0, length = (float)job.rows.length;
  EACH_PACK(column, N, job.rows) {
    auto [value, grad] = load_normalized<T, N>(job, row, column);
    EACH(k, N) {
      mean_grad += grad.at[k];
      mean_product += grad.at[k] * value.at[k];
    }
  }
  mean_grad = across_team<SUM>(mean_grad) / length;
  mean_product = across_team<SUM>(mean_product) / length;
  EACH_PACK(column, N, job.rows) {
    auto [value, grad] = load_normalized<T, N>(job, row, column);
    EACH(k, N)
    grad.at[k] = (grad.at[k] - mean_grad - value.at[k] * mean_product) * job.inverse_deviation[row];
    store<T>(job.grad_x, row * job.rows.length + column, grad);
  }
}

cudaError_t launch_layer_norm_grad_input(NormGradJob job, cudaStream_t stream) {
  return launch(FOR_ROWS(layer_norm_grad_input_kernel, job.rows), team_for_each(job.rows), job, stream);
}

template <typename T> KERNEL layer_norm_grad_parameters_kernel(NormGradJob job) {
  int64_t column = thread_index();
  bool is_column = column < job.rows.length;
  float grad_weight = 0, grad_bias = 0;
  for (int64_t row = threadIdx.y; is_column && row < job.rows.count; row += blockDim.y) {
    float grad = get<T>(job.grad_y, row * job.rows.length + column);
    grad_weight += grad * load_normalized<T, 1>(job, row, column).value.at[0];
    grad_bias += grad;
  }
  grad_weight = sum_down_column(grad_weight);
  grad_bias = sum_down_column(grad_bias);
  if (is_column && threadIdx.y == 0) {
    job.grad_weight[column] = grad_weight;
    job.grad_bias[column] = grad_bias;
  }
}

cudaError_t launch_layer_norm_grad_parameters(NormGradJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(layer_norm_grad_parameters_kernel, job.rows.dtype),
                threads_down_columns(job.rows.length, job.rows.length, job.rows.count), job, stream);
}
