// Softmax, layer norm and dropout.
#include "workloads/engine/ops.h"
#include "workloads/engine/tape.h"

static void like_first_floats(Call *call) {
  require_one_float_dtype(call, ARGUMENT_BIT(0));
  like_first_input(call);
}

static void compute_softmax(const Call *call, Backend *backend) {
  (backend->softmax)(backend, call->out[0], input(call, 0));
}

static void compute_softmax_grad(const Call *call, Backend *backend) {
  backend->softmax_backward(backend, call->out[0], input(call, 0), input(call, 1));
}

static const Op OP_SOFTMAX_BACKWARD = {
    "aten::_softmax_backward_data",
    "aten::_softmax_backward_data(Tensor grad_output, Tensor output, int dim) -> Tensor",
    .shape = like_first_floats, .compute = compute_softmax_grad, .dense = ARGUMENT_BIT(0)};

static void softmax_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] = CALL(OP_SOFTMAX_BACKWARD, TENSOR(grad), TENSOR(call->out[0]), call->args[1]);
}

static const Op OP_NATIVE_SOFTMAX = {
    "aten::_softmax",           "aten::_softmax(Tensor self, int dim) -> Tensor",
    .shape = like_first_floats, .compute = compute_softmax,
    .dense = ARGUMENT_BIT(0),   BACKWARD(softmax_backward, "SoftmaxBackward0")};

static Tensor *compose_softmax(const Call *call) {
  int rank = input(call, 0)->shape.rank;
  require(call, axis_of(call, 1, rank) == rank - 1, "works only along the last axis");
  return CALL(OP_NATIVE_SOFTMAX, call->args[0], call->args[1]);
}

const Op OP_SOFTMAX = {"aten::softmax", "aten::softmax.int(Tensor self, int dim) -> Tensor",
                       .compose = compose_softmax};

enum { X, NORMALIZED_SHAPE, WEIGHT, BIAS, EPSILON, RESIDUAL };

static Tensor *residual_of(const Call *call) {
  return call->arg_count > RESIDUAL ? input(call, RESIDUAL) : NULL;
}

static void norm_shape(Call *call) {
  Shape shape = input(call, X)->shape, row = call->args[NORMALIZED_SHAPE].list;
  require(call,
          shape.rank > 0 && shapes_equal(row, SHAPE(shape.sizes[shape.rank - 1])) &&
              shapes_equal(row, input(call, WEIGHT)->shape) && shapes_equal(row, input(call, BIAS)->shape),
          "works along the last axis of %s, with a weight and bias of that size", shape_text(shape));
  like_first_floats(call);
  shape.sizes[shape.rank - 1] = 1;
  call->out[1] = tensor_new(call->engine, FLOAT32, shape);
  call->out[2] = tensor_new(call->engine, FLOAT32, shape);
}

static void compute_norm(const Call *call, Backend *backend) {
  (backend->layer_norm)(backend, &(LayerNormArgs){call->out[0], call->out[1], call->out[2], input(call, X),
                                                  residual_of(call), input(call, WEIGHT), input(call, BIAS),
                                                  (float)number_of(call->args[EPSILON])});
}

static void norm_grad_shape(Call *call) {
  call->out[0] = new_like(input(call, 1));
  call->out[1] = new_like(input(call, 4));
  call->out[2] = new_like(input(call, 4));
}

static void compute_norm_grad(const Call *call, Backend *backend) {
  LayerNormArgs forward = {.x = input(call, 1),
                           .mean = input(call, 2),
                           .inverse_deviation = input(call, 3),
                           .weight = input(call, 4)};
  backend->layer_norm_backward(backend, &forward, input(call, 0), call->out[0], call->out[1], call->out[2]);
}

static const Op OP_NORM_BACKWARD = {"aten::native_layer_norm_backward",
                                    "aten::native_layer_norm_backward(Tensor grad_out, Tensor input, Tensor "
                                    "mean, Tensor rstd, Tensor weight) -> (Tensor, Tensor, Tensor)",
                                    .shape = norm_grad_shape, .compute = compute_norm_grad,
                                    .dense = ARGUMENT_BIT(0)};

static void norm_backward(const Call *call, Tensor *grad, Tensor **grads) {
  Tensor *outputs[MAX_OUTPUTS];
  grads[X] = CALL_FOR_ALL(outputs, OP_NORM_BACKWARD, TENSOR(grad), call->args[X], TENSOR(call->out[1]),
                          TENSOR(call->out[2]), call->args[WEIGHT]);
  grads[WEIGHT] = outputs[1];
  grads[BIAS] = outputs[2];
}

static const Op OP_NATIVE_LAYER_NORM = {
    "aten::native_layer_norm",
    "aten::native_layer_norm(Tensor input, int[] normalized_shape, Tensor weight, Tensor bias, float eps, "
    "Tensor? residual) -> (Tensor, Tensor, Tensor)",
    .shape = norm_shape,
    .compute = compute_norm,
    .takes_narrow_dtype = true,
    .dense = ~0U,
    BACKWARD(norm_backward, "NativeLayerNormBackward0")};

// Backward needs the sum, so where gradients are wanted the residual is added first.
static Tensor *compose_norm(const Call *call) {
  Argument args[RESIDUAL + 1];
  memcpy(args, call->args, (size_t)call->arg_count * sizeof *args);
  for (int i = WEIGHT; i <= BIAS; i++)
    args[i] = TENSOR(to_dtype(input(call, i), FLOAT32));
  Tensor *x = input(call, X), *residual = residual_of(call);
  bool is_fused =
      residual && !needs_tape(call) && residual->dtype == x->dtype && shapes_equal(residual->shape, x->shape);
  if (residual && !is_fused)
    args[X] = TENSOR(add(x, residual));
  return call_op(NULL, &OP_NATIVE_LAYER_NORM, args, RESIDUAL + is_fused, NULL);
}

const Op OP_LAYER_NORM = {
    "aten::layer_norm",
    "aten::layer_norm(Tensor input, int[] normalized_shape, Tensor weight, Tensor bias, float eps) -> Tensor",
    .compose = compose_norm};
const Op OP_ADD_LAYER_NORM = {"fused::add_layer_norm",
                              "fused::add_layer_norm(Tensor input, int[] normalized_shape, Tensor weight, "
                              "Tensor bias, float eps, Tensor residual) -> Tensor",
                              .compose = compose_norm};

static void dropout_shape(Call *call) {
  like_first_floats(call);
  call->out[1] = new_like(input(call, 0));
}

static void compute_dropout(const Call *call, Backend *backend) {
  (backend->dropout)(backend, call->out[0], call->out[1], input(call, 0), (float)number_of(call->args[1]),
                     call->engine->dropout_state);
}

static void dropout_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] = mul(grad, call->out[1]);
}

static const Op OP_NATIVE_DROPOUT = {
    "aten::native_dropout",   "aten::native_dropout(Tensor input, float p, bool train) -> (Tensor, Tensor)",
    .shape = dropout_shape,   .compute = compute_dropout,
    .dense = ARGUMENT_BIT(0), BACKWARD(dropout_backward, "NativeDropoutBackward0")};

static Tensor *compose_dropout(const Call *call) {
  double p = number_of(call->args[1]);
  require(call, p >= 0 && p < 1, "the probability must be at least 0 and below 1");
  return p > 0 && call->args[2].integer ? call_op(NULL, &OP_NATIVE_DROPOUT, call->args, 3, NULL)
                                        : input(call, 0);
}

const Op OP_DROPOUT = {"aten::dropout", "aten::dropout(Tensor input, float p, bool train) -> Tensor",
                       .compose = compose_dropout};
