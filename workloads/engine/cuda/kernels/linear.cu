// The whole backward pass of a small linear layer. At such sizes a launch costs more than the arithmetic, and
// this one stands for four: ReLU's mask, two products and a sum.
#include "workloads/engine/cuda/kernels/reduce.cuh"

template <typename T> __device__ float grad_at(const LinearGradJob &job, int64_t row, int64_t output) {
  int64_t index = row * job.outputs + output;
  float grad = get<T>(job.grad_y, index);
  return job.rectified && get<T>(job.rectified, index) <= 0 ? 0 : grad;
}

// The bias counts as one more weight of each output, whose input is 1.
__host__ __device__ static int64_t parameter_count(const LinearGradJob &job) {
  return job.outputs * (job.inputs + 1);
}

template <typename T> __device__ void sum_parameter_grad(const LinearGradJob &job) {
  int64_t output = thread_index() / (job.inputs + 1), input = thread_index() % (job.inputs + 1);
  bool is_bias = input == job.inputs;
  float total = 0;
  for (int64_t row = threadIdx.y; output < job.outputs && row < job.rows; row += blockDim.y)
    total += grad_at<T>(job, row, output) * (is_bias ? 1 : get<T>(job.x, row * job.inputs + input));
  total = sum_down_column(total);
  if (output < job.outputs && threadIdx.y == 0)
    put<T>(is_bias ? job.grad_bias : job.grad_weight, is_bias ? output : output * job.inputs + input, total);
}

template <typename T> __device__ void sum_input_grad(const LinearGradJob &job, int64_t index) {
  int64_t row = index / job.inputs, input = index % job.inputs;
  if (row >= job.rows)
    return;
  float total = 0;
  for (int64_t output = 0; output < job.outputs; output++)
    total += grad_at<T>(job, row, output) * get<T>(job.weight, output * job.inputs + input);
  put<T>(job.grad_x, index, total);
}

// The first blocks take the parameters, and the rest the input.
template <typename T> KERNEL linear_backward_kernel(const __grid_constant__ LinearGradJob job) {
  int64_t input_block = blockIdx.x - divide_up(parameter_count(job), blockDim.x);
  if (input_block < 0)
    sum_parameter_grad<T>(job);
  else
    sum_input_grad<T>(job, (input_block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

cudaError_t launch_linear_backward(LinearGradJob job, cudaStream_t stream) {
  constexpr int64_t ROWS_PER_THREAD = 16;
  Grid grid = threads_down_columns(parameter_count(job), WARP, divide_up(job.rows, ROWS_PER_THREAD));
  grid.blocks += job.grad_x ? divide_up(job.rows * job.inputs, grid.block.x * grid.block.y) : 0;
  return launch(FOR_DTYPE(linear_backward_kernel, job.dtype), grid, job, stream);
}
