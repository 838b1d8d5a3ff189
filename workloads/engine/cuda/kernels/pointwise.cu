// Runs an elementwise program. A thread takes N neighbours, and all threads take the same branches.
#include "workloads/engine/cuda/kernels/kernel.cuh"

__device__ static float apply(int op, float a, float b) {
  switch (op) {
  case POINT_NEG:
    return -a;
  case POINT_RELU:
    return a < 0 ? 0 : a;
  case POINT_TANH:
    return tanhf(a);
  case POINT_SIGMOID:
    return 1 / (1 + expf(-a));
  case POINT_EXP:
    return expf(a);
  case POINT_ADD:
    return a + b;
  case POINT_SUB:
    return a - b;
  case POINT_MUL:
    return a * b;
  case POINT_DIV:
    return a / b;
  case POINT_IF_POSITIVE:
    return b <= 0 ? 0 : a;
  default:
    static_assert(POINT_COUNT == 11, "every op but POINT_COPY needs a case");
    return a;
  }
}

__device__ static int64_t offset_in(const StridedOperand &operand, const PointwiseJob &job, int64_t index) {
  int64_t offset = 0;
  for (int axis = job.rank - 1; axis > 0; axis--) {
    offset += index % job.sizes[axis] * operand.strides[axis];
    index /= job.sizes[axis];
  }
  return offset + index * operand.strides[0];
}

template <int N> __device__ Floats<N> load_any(const StridedOperand &operand, int64_t offset) {
  return operand.dtype == FLOAT32    ? load<float, N>(operand.data, offset)
         : operand.dtype == FLOAT16  ? load<__half, N>(operand.data, offset)
         : operand.dtype == BFLOAT16 ? load<__nv_bfloat16, N>(operand.data, offset)
                                     : load<int32_t, N>(operand.data, offset);
}

// The values in a register, which is an operand or an earlier instruction's result.
template <int N>
__device__ Floats<N> fetch(int name, const PointwiseJob &job, int64_t index, const Floats<N> *results) {
  if (name >= RESULT(0))
    return results[name - RESULT(0)];
  const StridedOperand &operand = job.operands[name];
  int64_t offset = offset_in(operand, job, index);
  if (operand.strides[job.rank - 1] != 0)
    return load_any<N>(operand, offset);
  float value = operand.data ? load_any<1>(operand, offset).at[0] : operand.constant;
  Floats<N> repeated;
  EACH(k, N) repeated.at[k] = value;
  return repeated;
}

template <int N> __global__ void pointwise_kernel(const __grid_constant__ PointwiseJob job) {
  int64_t index = thread_index() * N;
  if (index >= job.count)
    return;
  // An array with a variable index lies in slow memory. A program of one instruction never touches it.
  Floats<N> earlier[MAX_INSTRUCTIONS], result = {};
  for (int i = 0; i < job.program.count; i++) {
    if (i > 0)
      earlier[i - 1] = result;
    Instruction step = job.program.instructions[i];
    Floats<N> a = fetch(step.a, job, index, earlier);
    Floats<N> b = step.op >= POINT_FIRST_BINARY ? fetch(step.b, job, index, earlier) : a;
    EACH(k, N) result.at[k] = apply(step.op, a.at[k], b.at[k]);
  }
  int64_t offset = offset_in(job.out, job, index);
  if (job.out.dtype == FLOAT32)
    store<float>(job.out.data, offset, result);
  else if (job.out.dtype == FLOAT16)
    store<__half>(job.out.data, offset, result);
  else if (job.out.dtype == BFLOAT16)
    store<__nv_bfloat16>(job.out.data, offset, result);
  else
    store<int32_t>(job.out.data, offset, result);
}

cudaError_t launch_pointwise(PointwiseJob job, cudaStream_t stream) {
  auto kernel = job.width == 8   ? &pointwise_kernel<8>
                : job.width == 4 ? &pointwise_kernel<4>
                                 : &pointwise_kernel<1>;
  return launch(kernel, thread_for_each(job.count / job.width), job, stream);
}
