// Fused attention.
#include "workloads/engine/ops.h"

static Tensor *with_dense_rows(Tensor *tensor) {
  return is_row_major(tensor) ? tensor : CALL(OP_CLONE, TENSOR(tensor));
}

// The output lies as (batch, position, head, feature), so that joining the heads needs no copy.
static void attention_shape(Call *call) {
  const Tensor *query = input(call, 0);
  int64_t batch = size_of(query, 0), heads = size_of(query, 1), length = size_of(query, 2),
          features = size_of(query, 3);
  require_one_float_dtype(call, ~0U);
  Tensor *out = call->out[0] = new_like(query);
  memcpy(out->strides, (int64_t[]){length * heads * features, features, heads * features, 1},
         4 * sizeof(int64_t));
  call->out[1] = tensor_new(call->engine, FLOAT32, SHAPE(batch, heads, length));
}

static void compute_attention(const Call *call, Backend *backend) {
  backend->attention(
      backend, &(AttentionArgs){input(call, 0), input(call, 1), input(call, 2), call->out[0], call->out[1]});
}

static void attention_grad_shape(Call *call) {
  for (int i = 0; i < 3; i++)
    call->out[i] = new_like(input(call, 1 + i));
}

static void compute_attention_grad(const Call *call, Backend *backend) {
  backend->attention_backward(
      backend,
      &(AttentionArgs){input(call, 1), input(call, 2), input(call, 3), input(call, 4), input(call, 5)},
      input(call, 0), call->out[0], call->out[1], call->out[2]);
}

// Of PyTorch's backward ops for attention, this one has just these arguments.
static const Op OP_FLASH_BACKWARD = {
    "aten::_scaled_dot_product_flash_attention_for_cpu_backward",
    "aten::_scaled_dot_product_flash_attention_for_cpu_backward(Tensor grad_out, Tensor query, Tensor key, "
    "Tensor value, Tensor out, Tensor logsumexp, float dropout_p, bool is_causal) -> (Tensor, Tensor, "
    "Tensor)",
    .shape = attention_grad_shape, .compute = compute_attention_grad};

static void attention_backward(const Call *call, Tensor *grad, Tensor **grads) {
  CALL_FOR_ALL(grads, OP_FLASH_BACKWARD, TENSOR(with_dense_rows(grad)), call->args[0], call->args[1],
               call->args[2], TENSOR(call->out[0]), TENSOR(call->out[1]), NUMBER(0), FLAG(false));
}

static const Op OP_FLASH = {"aten::_scaled_dot_product_flash_attention",
                            "aten::_scaled_dot_product_flash_attention(Tensor query, Tensor key, Tensor "
                            "value, float dropout_p, bool is_causal) -> (Tensor, Tensor)",
                            .shape = attention_shape,
                            .compute = compute_attention,
                            .takes_narrow_dtype = true,
                            BACKWARD(attention_backward, "ScaledDotProductFlashAttentionBackward0")};

static Tensor *compose_attention(const Call *call) {
  Tensor *query = input(call, 0), *key = input(call, 1), *value = input(call, 2);
  require(call,
          query->shape.rank == 4 && key->shape.rank == 4 && shapes_equal(key->shape, value->shape) &&
              shapes_equal(query->shape,
                           SHAPE(size_of(key, 0), size_of(key, 1), size_of(query, 2), size_of(key, 3))),
          "%s, %s and %s do not fit together", shape_text(query->shape), shape_text(key->shape),
          shape_text(value->shape));
  return CALL(OP_FLASH, TENSOR(with_dense_rows(query)), TENSOR(with_dense_rows(key)),
              TENSOR(with_dense_rows(value)), NUMBER(0), FLAG(false));
}

const Op OP_ATTENTION = {
    "aten::scaled_dot_product_attention",
    "aten::scaled_dot_product_attention(Tensor query, Tensor key, Tensor value) -> Tensor",
    .compose = compose_attention, .autocasts = true};
