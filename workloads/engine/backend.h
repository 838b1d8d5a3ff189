// What a device does for the engine. Ops check shapes and allocate; a back end only computes.
//
// Unless a comment says otherwise, tensors are contiguous, and all have one dtype. That is FLOAT32, or what
// `narrows_all` allows; `matmul`, `attention` and `layer_norm` also take the `narrow_dtype`. Statistics,
// losses, a norm's weights and their gradients are always FLOAT32. Work may be asynchronous but runs in
// order. A call that has run once allocates nothing when it is repeated.
#pragma once

#include "base/error.h"
#include "workloads/engine/pointwise.h"
#include "workloads/engine/profiler/traceprof.h"

typedef struct {
  int64_t stride[2], padding[2];
} ConvGeometry;

typedef struct {
  Tensor *y, *mean, *inverse_deviation; // the last two have one value for each row
  const Tensor *x, *residual;           // normalizes x + residual along the last axis; `residual` may be NULL
  const Tensor *weight, *bias;
  float epsilon;
} LayerNormArgs;

// y = x weight^T + bias, on matrices. `grad_x` may be NULL; `rectified` is NULL, or y if it went through
// ReLU.
typedef struct {
  Tensor *grad_x, *grad_weight, *grad_bias;
  const Tensor *grad_y, *x, *weight, *rectified;
} LinearBackwardArgs;

// Each is (batch, head, position, feature), with any strides but 1 for the last. `log_sums` is contiguous
// (batch, head, position): the log of each softmax's denominator. Scores are scaled by 1 / sqrt(features).
typedef struct {
  const Tensor *query, *key, *value;
  Tensor *out, *log_sums;
} AttentionArgs;

typedef struct {
  Tensor *value, *mean, *variance; // FLOAT32
  const Tensor *grad;
} AdamSlot;

typedef struct {
  float rate, beta1, beta2, epsilon;
} AdamSettings;

typedef struct Backend Backend;

struct Backend {
  const char *name;   // for people, such as "cpu (2 threads, avx2)"
  int device;         // -1 for the CPU
  Dtype narrow_dtype; // the usual one for mixed precision: FLOAT16, BFLOAT16, or FLOAT32 if it has none
  bool narrows_all;   // every kernel takes both FLOAT16 and BFLOAT16
  TraceprofDevice profiler;

  void (*close)(Backend *self);
  // NULL if it does not fit. Aligned to 256 bytes.
  void *(*allocate)(Backend *self, size_t bytes);
  void (*release)(Backend *self, void *data, size_t bytes);
  // The host's memory may be reused as soon as either returns.
  void (*upload)(Backend *self, void *data, const void *host, size_t bytes);
  void (*download)(Backend *self, void *host, const void *data, size_t bytes);
  void (*synchronize)(Backend *self);

  // Any dtypes and strides; operands broadcast to `out`, which may be one of them. Computes in fp32.
  void (*pointwise)(Backend *self, const Program *program, const Operand *operands, Tensor *out);
  // out = a b + bias, then ReLU if asked. All have rank 2, or rank 3 for a batch. One of the last two strides
  // of `a` and of `b` is 1. `bias` is NULL or one row.
  void (*matmul)(Backend *self, Tensor *out, const Tensor *a, const Tensor *b, const Tensor *bias, bool relu);
  // For small layers, where a launch costs more than the arithmetic. NULL where there are no launches.
  void (*linear_backward)(Backend *self, const LinearBackwardArgs *args);
  // Sums `in`, taken as (outer, length, inner), over its middle.
  void (*sum)(Backend *self, Tensor *out, const Tensor *in, int64_t outer, int64_t length, int64_t inner);
  // Along the last axis.
  void (*softmax)(Backend *self, Tensor *y, const Tensor *x);
  void (*softmax_backward)(Backend *self, Tensor *grad_x, const Tensor *grad_y, const Tensor *y);
  void (*layer_norm)(Backend *self, const LayerNormArgs *args);
  // `forward->y`, `residual` and `bias` are NULL.
  void (*layer_norm_backward)(Backend *self, const LayerNormArgs *forward, const Tensor *grad_y,
                              Tensor *grad_x, Tensor *grad_weight, Tensor *grad_bias);
  // (batch, channel, height, width). `bias`, `grad_x` and `grad_bias` may be NULL.
  void (*conv2d)(Backend *self, Tensor *y, const Tensor *x, const Tensor *weight, const Tensor *bias,
                 ConvGeometry geometry);
  void (*conv2d_backward)(Backend *self, Tensor *grad_x, Tensor *grad_weight, Tensor *grad_bias,
                          const Tensor *grad_y, const Tensor *x, const Tensor *weight, ConvGeometry geometry);
  // Square windows side by side. `indices` is INT32: where in its plane each window's first maximum is,
  // or its last NaN.
  void (*max_pool)(Backend *self, Tensor *y, Tensor *indices, const Tensor *x, int64_t window);
  void (*max_pool_backward)(Backend *self, Tensor *grad_x, const Tensor *grad_y, const Tensor *indices,
                            int64_t window);
  // mask = dropout_scale(*state, index, p), y = x * mask; then adds 1 to `state`, which is one INT32.
  void (*dropout)(Backend *self, Tensor *y, Tensor *mask, const Tensor *x, float p, Tensor *state);
  // Never holds all the weights.
  void (*attention)(Backend *self, const AttentionArgs *args);
  // The three gradients are contiguous; `grad_out` has any strides but 1 for the last.
  void (*attention_backward)(Backend *self, const AttentionArgs *forward, const Tensor *grad_out,
                             Tensor *grad_query, Tensor *grad_key, Tensor *grad_value);
  void (*mean_squared_error)(Backend *self, Tensor *loss, const Tensor *a, const Tensor *b);
  // `logits` is (batch, class) and `labels` INT32. `grad_logits` gets the gradient of the mean loss.
  void (*cross_entropy)(Backend *self, Tensor *loss, Tensor *grad_logits, const Tensor *logits,
                        const Tensor *labels);
  // Adds 1 to `step`, which is one INT32, then updates every slot.
  void (*adam)(Backend *self, const AdamSlot *slots, size_t count, AdamSettings settings, Tensor *step);

  // NULL where there is no such thing. Calls between begin and end, each of which has run before, do not run
  // but make a graph, which belongs to the back end.
  void (*graph_begin)(Backend *self);
  void *(*graph_end)(Backend *self);
  void (*graph_launch)(Backend *self, void *graph);
};

// One for each processor that the process may use, or fewer if OMP_NUM_THREADS or OMP_THREAD_LIMIT says so.
// Call it before a back end opens.
unsigned cpu_default_threads(void);
Backend *cpu_backend_open(unsigned threads);
// NULL, with the reason, if there is no usable GPU or the build has no CUDA.
Backend *cuda_backend_open(Error *error);
// The same, but it leaves the GPU free for another process, and so can do nothing but close.
Backend *cuda_backend_describe(Error *error);
