// The kernels, as the host's C sees them: each takes one job, by value, so "Job" is in every one's mangled
// name. backend.h says what they compute. Pointers are the device's, and those without a type point to values
// of the job's dtype.
#pragma once

#include "workloads/engine/dtype.h"
#include "workloads/engine/program.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { VECTOR_BYTES = 16 }; // the widest access that a thread can make

typedef struct {
  void *data; // NULL for the constant
  Dtype dtype;
  float constant;
  int64_t strides[MAX_RANK];
} StridedOperand;

typedef struct {
  Program program;
  int rank;
  int64_t count, sizes[MAX_RANK];
  int width; // the elements that a thread takes: 1, or 4 or 8 where they make aligned vectors
  StridedOperand operands[MAX_OPERANDS], out;
} PointwiseJob;

cudaError_t launch_pointwise(PointwiseJob job, cudaStream_t stream);

// A number that its kernel advances, which saves a launch for that.
typedef struct {
  uint32_t *value;
  unsigned *blocks_done; // 0 between kernels
} Counter;

typedef struct {
  Dtype dtype;
  int64_t count;
  void *y, *mask;
  const void *x;
  float p;
  Counter state;
} DropoutJob;

cudaError_t launch_dropout(DropoutJob job, cudaStream_t stream);

enum { ADAM_TENSORS = 96 }; // as many as fit in a kernel's 4 KiB of arguments

typedef struct {
  float *value, *mean, *variance;
  const float *grad;
  int64_t count;
} AdamTensor;

typedef struct {
  float rate, beta1, beta2, epsilon;
  Counter steps_taken;
  bool is_last; // of the step's launches
  unsigned count;
  int64_t longest; // the most elements in a tensor
  AdamTensor tensors[ADAM_TENSORS];
} AdamJob;

cudaError_t launch_adam(AdamJob job, cudaStream_t stream);

typedef struct {
  Dtype dtype;
  int64_t count, length;
  bool are_vectors; // every row of every tensor of the job is whole, aligned vectors
} Rows;

typedef struct {
  Rows rows;
  void *out;
  const void *in, *y; // backward, `in` is the gradient of `y`
} SoftmaxJob;

cudaError_t launch_softmax(SoftmaxJob job, cudaStream_t stream);
cudaError_t launch_softmax_backward(SoftmaxJob job, cudaStream_t stream);

typedef struct {
  Rows rows;
  void *y;
  float *mean, *inverse_deviation;
  const void *x, *residual;
  const float *weight, *bias;
  float epsilon;
} NormJob;

typedef struct {
  Rows rows;
  void *grad_x;
  float *grad_weight, *grad_bias;
  const void *grad_y, *x;
  const float *mean, *inverse_deviation, *weight;
} NormGradJob;

cudaError_t launch_layer_norm(NormJob job, cudaStream_t stream);
cudaError_t launch_layer_norm_grad_input(NormGradJob job, cudaStream_t stream);
cudaError_t launch_layer_norm_grad_parameters(NormGradJob job, cudaStream_t stream);

typedef struct {
  Dtype dtype;
  int64_t outer, length, inner;
  void *out;
  const void *in;
} SumJob;

cudaError_t launch_sum(SumJob job, cudaStream_t stream);

typedef struct {
  Dtype dtype;
  int64_t rows, inputs, outputs;
  void *grad_x, *grad_weight, *grad_bias;
  const void *grad_y, *x, *weight, *rectified;
} LinearGradJob;

cudaError_t launch_linear_backward(LinearGradJob job, cudaStream_t stream);

typedef struct {
  Dtype dtype;
  int64_t count;
  float *loss;
  const void *a, *b;
} SquaredErrorJob;

cudaError_t launch_mean_squared_error(SquaredErrorJob job, cudaStream_t stream);

typedef struct {
  Dtype dtype;
  int64_t batch, classes;
  float *loss;
  void *grad_logits;
  const void *logits;
  const int32_t *labels;
} CrossEntropyJob;

cudaError_t launch_cross_entropy(CrossEntropyJob job, cudaStream_t stream);

// A contiguous tensor of rank 4. A convolution's weight is one too, with an image for each output channel.
typedef struct {
  void *data;
  int64_t count, channels, height, width;
} Images;

typedef struct {
  Dtype dtype;
  Images x, weight, y;
  void *bias;
  int64_t stride_y, stride_x, padding_y, padding_x;
} ConvJob;

cudaError_t launch_conv(ConvJob job, cudaStream_t stream);

// `forward.y` is the output's gradient.
typedef struct {
  ConvJob forward;
  void *grad_x, *grad_weight, *grad_bias;
} ConvGradJob;

cudaError_t launch_conv_backward(ConvGradJob job, cudaStream_t stream);

// Backward, `x` and `y` are the gradients.
typedef struct {
  Dtype dtype;
  Images x, y;
  int32_t *indices;
  int64_t window;
} PoolJob;

cudaError_t launch_max_pool(PoolJob job, cudaStream_t stream);
cudaError_t launch_max_pool_backward(PoolJob job, cudaStream_t stream);

// (batch, head, position, feature)
typedef struct {
  void *data;
  int64_t batch_stride, head_stride, position_stride;
} Heads;

typedef struct {
  Dtype dtype;
  int64_t batch, heads, queries, keys, features;
  float scale;
  Heads query, key, value, out;
  float *log_sums;
  Heads grad_out, grad_query, grad_key, grad_value; // backward only
} AttentionJob;

cudaError_t launch_attention(AttentionJob job, cudaStream_t stream);
cudaError_t launch_attention_grad_query(AttentionJob job, cudaStream_t stream);
cudaError_t launch_attention_grad_key_value(AttentionJob job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
