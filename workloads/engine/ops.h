// The ops, as model code calls them. They are macros so that traces and graphs know the caller's line.
#pragma once

#include "workloads/engine/dispatch.h"
#include "workloads/engine/random.h"
#include "workloads/engine/transfer.h"

// Those that can stand in a graph.
// clang-format off
#define GRAPH_OPS(X) \
  X(OP_ADD) X(OP_SUB) X(OP_RSUB) X(OP_MUL) X(OP_DIV) X(OP_RECIPROCAL) X(OP_NEG) \
  X(OP_RELU) X(OP_TANH) X(OP_SIGMOID) X(OP_EXP) \
  X(OP_TO) X(OP_CONTIGUOUS) X(OP_RESHAPE) X(OP_FLATTEN) X(OP_UNFLATTEN) X(OP_T) X(OP_TRANSPOSE) X(OP_SELECT) \
  X(OP_LINEAR) X(OP_MATMUL) X(OP_CONV2D) X(OP_MAX_POOL2D) X(OP_SOFTMAX) X(OP_LAYER_NORM) X(OP_DROPOUT) \
  X(OP_ATTENTION) X(OP_MSE_LOSS) X(OP_CROSS_ENTROPY) \
  X(OP_LINEAR_RELU) X(OP_ADD_LAYER_NORM) X(OP_FUSED_POINTWISE)
// clang-format on

#define DECLARE_OP(op) extern const Op op;
GRAPH_OPS(DECLARE_OP)
extern const Op OP_FULL_LIKE, OP_SUM, OP_THRESHOLD_BACKWARD;

#define add(a, b) CALL(OP_ADD, TENSOR(a), TENSOR(b), INTEGER(1))
#define sub(a, b) CALL(OP_SUB, TENSOR(a), TENSOR(b), INTEGER(1))
#define mul(a, b) CALL(OP_MUL, TENSOR(a), TENSOR(b))
#define divide(a, b) CALL(OP_DIV, TENSOR(a), TENSOR(b))
#define scale(x, factor) CALL(OP_MUL, TENSOR(x), NUMBER(factor))
#define neg(x) CALL(OP_NEG, TENSOR(x))
#define relu(x) CALL(OP_RELU, TENSOR(x))
#define tanh_of(x) CALL(OP_TANH, TENSOR(x))
#define sigmoid(x) CALL(OP_SIGMOID, TENSOR(x))
#define exp_of(x) CALL(OP_EXP, TENSOR(x))
#define full_like(x, value) CALL(OP_FULL_LIKE, TENSOR(x), NUMBER(value))

// One size may be -1. A view where the strides allow it, else a copy.
#define reshape(x, shape) CALL(OP_RESHAPE, TENSOR(x), INTEGERS(shape))
#define flatten(x, first_axis) CALL(OP_FLATTEN, TENSOR(x), INTEGER(first_axis), INTEGER(-1))
#define unflatten(x, axis, shape) CALL(OP_UNFLATTEN, TENSOR(x), INTEGER(axis), INTEGERS(shape))
#define transposed(matrix) CALL(OP_T, TENSOR(matrix))
#define transpose(x, first, second) CALL(OP_TRANSPOSE, TENSOR(x), INTEGER(first), INTEGER(second))
#define select_at(x, axis, index) CALL(OP_SELECT, TENSOR(x), INTEGER(axis), INTEGER(index))

#define linear(x, weight, bias) CALL(OP_LINEAR, TENSOR(x), TENSOR(weight), TENSOR(bias))
// Both have the same batch axes, or `b` has none.
#define matmul(a, b) CALL(OP_MATMUL, TENSOR(a), TENSOR(b))
#define conv2d(x, weight, bias, stride, padding)                                            \
  CALL(OP_CONV2D, TENSOR(x), TENSOR(weight), TENSOR(bias), INTEGERS(SHAPE(stride, stride)), \
       INTEGERS(SHAPE(padding, padding)), INTEGERS(SHAPE(1, 1)), INTEGER(1))
#define max_pool2d(x, window) CALL(OP_MAX_POOL2D, TENSOR(x), INTEGERS(SHAPE(window, window)))
// These two work along the last axis.
#define softmax(x) CALL(OP_SOFTMAX, TENSOR(x), INTEGER(-1))
#define layer_norm(x, weight, bias) \
  CALL(OP_LAYER_NORM, TENSOR(x), INTEGERS((weight)->shape), TENSOR(weight), TENSOR(bias), NUMBER(1e-5))
#define dropout(x, p, is_training) CALL(OP_DROPOUT, TENSOR(x), NUMBER(p), FLAG(is_training))
// On (batch, head, position, feature).
#define scaled_dot_product_attention(query, key, value) \
  CALL(OP_ATTENTION, TENSOR(query), TENSOR(key), TENSOR(value))
#define mse_loss(x, target) CALL(OP_MSE_LOSS, TENSOR(x), TENSOR(target))
#define cross_entropy(logits, labels) CALL(OP_CROSS_ENTROPY, TENSOR(logits), TENSOR(labels))

// Undoes broadcasting. Returns the tensor itself if there is nothing to do.
Tensor *sum_to_shape(Tensor *tensor, Shape shape);

// NULL if there is none.
const Op *op_named(const char *name);
// Fails unless the arguments are of the number and types in the op's schema.
bool op_check_arguments(const Op *op, const Argument *args, int count, Error *error);
