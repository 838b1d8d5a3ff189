#include "workloads/engine/cuda/primitives.h"

#include "workloads/engine/cuda/fused_attention.h"

#include <math.h>

#define LAUNCH(self, kernel, job) \
  check_cuda(launch_##kernel(job, gpu_of(self)->stream), "the kernel " #kernel)

static void *data_or_null(const Tensor *tensor) {
  return tensor ? tensor->data : NULL;
}

static bool is_aligned(const Tensor *tensor) {
  return alignment_of(data_or_null(tensor), VECTOR_BYTES) == VECTOR_BYTES;
}

static int vector_length(Dtype dtype) {
  return VECTOR_BYTES / (int)dtype_bytes(dtype);
}

// Whether each run of `width` elements along the last axis is aligned vectors, or else one value repeated.
static bool moves_as_vectors(const Tensor *tensor, const int64_t *strides, int rank, int width) {
  bool is_dense = strides[rank - 1] == 1 && is_aligned(tensor);
  for (int axis = 0; axis < rank - 1; axis++)
    is_dense &= strides[axis] % width == 0;
  return is_dense || strides[rank - 1] == 0;
}

static void pointwise(Backend *self, const Program *program, const Operand *operands, Tensor *out) {
  int count = program->operand_count;
  Iteration loop = pointwise_iteration(operands, count, out);
  PointwiseJob job = {*program, loop.shape.rank, element_count(out), .width = vector_length(out->dtype)};
  memcpy(job.sizes, loop.shape.sizes, sizeof job.sizes);
  for (int i = 0; i < count; i++)
    if (operands[i].tensor && is_narrow(operands[i].tensor->dtype))
      job.width = vector_length(operands[i].tensor->dtype);
  bool has_vectors = job.sizes[job.rank - 1] % job.width == 0;
  for (int i = 0; i <= count; i++) {
    Operand given = i < count ? operands[i] : (Operand){out, 0};
    StridedOperand *operand = i < count ? &job.operands[i] : &job.out;
    *operand = (StridedOperand){data_or_null(given.tensor), given.tensor ? given.tensor->dtype : FLOAT32,
                                .constant = given.constant};
    memcpy(operand->strides, loop.strides[i], sizeof operand->strides);
    has_vectors &= moves_as_vectors(given.tensor, operand->strides, job.rank, job.width);
  }
  job.width = has_vectors ? job.width : 1;
  LAUNCH(self, pointwise, job);
}

static void linear_backward(Backend *self, const LinearBackwardArgs *args) {
  LinearGradJob job = {.dtype = args->x->dtype,
                       .rows = size_of(args->x, 0),
                       .inputs = size_of(args->x, 1),
                       .outputs = size_of(args->weight, 0),
                       .grad_x = data_or_null(args->grad_x),
                       .grad_weight = args->grad_weight->data,
                       .grad_bias = args->grad_bias->data,
                       .grad_y = args->grad_y->data,
                       .x = args->x->data,
                       .weight = args->weight->data,
                       .rectified = data_or_null(args->rectified)};
  LAUNCH(self, linear_backward, job);
}

static void sum(Backend *self, Tensor *out, const Tensor *in, int64_t outer, int64_t length, int64_t inner) {
  SumJob job = {in->dtype, outer, length, inner, out->data, in->data};
  LAUNCH(self, sum, job);
}

// The rows of `x`, and of the other tensors of its job.
static Rows rows_of(const Tensor *x, bool are_others_aligned) {
  int64_t length = size_of(x, -1);
  return (Rows){x->dtype, element_count(x) / length, length,
                length % vector_length(x->dtype) == 0 && is_aligned(x) && are_others_aligned};
}

static void softmax(Backend *self, Tensor *y, const Tensor *x) {
  SoftmaxJob job = {rows_of(x, is_aligned(y)), .out = y->data, .in = x->data};
  LAUNCH(self, softmax, job);
}

static void softmax_backward(Backend *self, Tensor *grad_x, const Tensor *grad_y, const Tensor *y) {
  SoftmaxJob job = {rows_of(y, is_aligned(grad_x) && is_aligned(grad_y)), grad_x->data, grad_y->data,
                    y->data};
  LAUNCH(self, softmax_backward, job);
}

static void layer_norm(Backend *self, const LayerNormArgs *args) {
  NormJob job = {.rows = rows_of(args->x, is_aligned(args->y) && is_aligned(args->residual) &&
                                              is_aligned(args->weight) && is_aligned(args->bias)),
                 .y = args->y->data,
                 .mean = args->mean->data,
                 .inverse_deviation = args->inverse_deviation->data,
                 .x = args->x->data,
                 .residual = data_or_null(args->residual),
                 .weight = args->weight->data,
                 .bias = args->bias->data,
                 .epsilon = args->epsilon};
  LAUNCH(self, layer_norm, job);
}

static void layer_norm_backward(Backend *self, const LayerNormArgs *forward, const Tensor *grad_y,
                                Tensor *grad_x, Tensor *grad_weight, Tensor *grad_bias) {
  NormGradJob job = {
      .rows = rows_of(forward->x, is_aligned(grad_x) && is_aligned(grad_y) && is_aligned(forward->weight)),
      .grad_x = grad_x->data,
      .grad_weight = grad_weight->data,
      .grad_bias = grad_bias->data,
      .grad_y = grad_y->data,
      .x = forward->x->data,
      .mean = forward->mean->data,
      .inverse_deviation = forward->inverse_deviation->data,
      .weight = forward->weight->data};
  LAUNCH(self, layer_norm_grad_input, job);
  LAUNCH(self, layer_norm_grad_parameters, job);
}

static Images images_of(const Tensor *tensor) {
  return (Images){tensor->data, size_of(tensor, 0), size_of(tensor, 1), size_of(tensor, 2),
                  size_of(tensor, 3)};
}

static ConvJob conv_job(const Tensor *y, const Tensor *x, const Tensor *weight, const Tensor *bias,
                        ConvGeometry geometry) {
  return (ConvJob){x->dtype,           images_of(x),        images_of(weight),
                   images_of(y),       data_or_null(bias),  geometry.stride[0],
                   geometry.stride[1], geometry.padding[0], geometry.padding[1]};
}

static void conv2d(Backend *self, Tensor *y, const Tensor *x, const Tensor *weight, const Tensor *bias,
                   ConvGeometry geometry) {
  LAUNCH(self, conv, conv_job(y, x, weight, bias, geometry));
}

static void conv2d_backward(Backend *self, Tensor *grad_x, Tensor *grad_weight, Tensor *grad_bias,
                            const Tensor *grad_y, const Tensor *x, const Tensor *weight,
                            ConvGeometry geometry) {
  ConvGradJob job = {conv_job(grad_y, x, weight, NULL, geometry), data_or_null(grad_x), grad_weight->data,
                     data_or_null(grad_bias)};
  LAUNCH(self, conv_backward, job);
}

static void max_pool(Backend *self, Tensor *y, Tensor *indices, const Tensor *x, int64_t window) {
  PoolJob job = {x->dtype, images_of(x), images_of(y), indices->data, window};
  LAUNCH(self, max_pool, job);
}

static void max_pool_backward(Backend *self, Tensor *grad_x, const Tensor *grad_y, const Tensor *indices,
                              int64_t window) {
  PoolJob job = {grad_x->dtype, images_of(grad_x), images_of(grad_y), indices->data, window};
  LAUNCH(self, max_pool_backward, job);
}

static Counter counter_of(Backend *self, const Tensor *value) {
  return (Counter){value->data, gpu_of(self)->blocks_done};
}

static void dropout(Backend *self, Tensor *y, Tensor *mask, const Tensor *x, float p, Tensor *state) {
  DropoutJob job = {x->dtype, element_count(x), y->data, mask->data, x->data, p, counter_of(self, state)};
  LAUNCH(self, dropout, job);
}

static Heads heads_of(const Tensor *tensor) {
  return (Heads){tensor->data, stride_of(tensor, 0), stride_of(tensor, 1), stride_of(tensor, 2)};
}

static AttentionJob attention_job(const AttentionArgs *args) {
  const Tensor *query = args->query;
  return (AttentionJob){.dtype = query->dtype,
                        .batch = size_of(query, 0),
                        .heads = size_of(query, 1),
                        .queries = size_of(query, 2),
                        .keys = size_of(args->key, 2),
                        .features = size_of(query, 3),
                        .scale = 1 / sqrtf((float)size_of(query, 3)),
                        .query = heads_of(query),
                        .key = heads_of(args->key),
                        .value = heads_of(args->value),
                        .out = heads_of(args->out),
                        .log_sums = args->log_sums->data};
}

static void attention(Backend *self, const AttentionArgs *args) {
  AttentionJob job = attention_job(args);
  if (!fused_attention_run(gpu_of(self), &job))
    LAUNCH(self, attention, job);
}

static void attention_backward(Backend *self, const AttentionArgs *forward, const Tensor *grad_out,
                               Tensor *grad_query, Tensor *grad_key, Tensor *grad_value) {
  AttentionJob job = attention_job(forward);
  job.grad_out = heads_of(grad_out);
  job.grad_query = heads_of(grad_query);
  job.grad_key = heads_of(grad_key);
  job.grad_value = heads_of(grad_value);
  LAUNCH(self, attention_grad_query, job);
  LAUNCH(self, attention_grad_key_value, job);
}

static void mean_squared_error(Backend *self, Tensor *loss, const Tensor *a, const Tensor *b) {
  SquaredErrorJob job = {a->dtype, element_count(a), loss->data, a->data, b->data};
  LAUNCH(self, mean_squared_error, job);
}

static void cross_entropy(Backend *self, Tensor *loss, Tensor *grad_logits, const Tensor *logits,
                          const Tensor *labels) {
  CrossEntropyJob job = {logits->dtype,     size_of(logits, 0), size_of(logits, 1), loss->data,
                         grad_logits->data, logits->data,       labels->data};
  LAUNCH(self, cross_entropy, job);
}

// The tensors' addresses travel as the kernel's arguments, so a graph keeps them and nothing is uploaded.
static void adam(Backend *self, const AdamSlot *slots, size_t count, AdamSettings settings, Tensor *step) {
  for (const AdamSlot *slot = slots, *end = slots + count; slot < end;) {
    AdamJob job = {settings.rate, settings.beta1, settings.beta2, settings.epsilon,
                   .steps_taken = counter_of(self, step)};
    for (; slot < end && job.count < ADAM_TENSORS; slot++) {
      job.tensors[job.count++] = (AdamTensor){slot->value->data, slot->mean->data, slot->variance->data,
                                              slot->grad->data, element_count(slot->value)};
      job.longest = max_i64(job.longest, element_count(slot->value));
    }
    job.is_last = slot == end;
    LAUNCH(self, adam, job);
  }
}

void primitives_install(Backend *backend) {
  backend->pointwise = pointwise;
  backend->linear_backward = linear_backward;
  backend->sum = sum;
  backend->softmax = softmax;
  backend->softmax_backward = softmax_backward;
  backend->layer_norm = layer_norm;
  backend->layer_norm_backward = layer_norm_backward;
  backend->conv2d = conv2d;
  backend->conv2d_backward = conv2d_backward;
  backend->max_pool = max_pool;
  backend->max_pool_backward = max_pool_backward;
  backend->dropout = dropout;
  backend->attention = attention;
  backend->attention_backward = attention_backward;
  backend->mean_squared_error = mean_squared_error;
  backend->cross_entropy = cross_entropy;
  backend->adam = adam;
}
