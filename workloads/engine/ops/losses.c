// Losses, each the mean over its batch.
#include "workloads/engine/ops.h"
#include "workloads/engine/tape.h"

static void mse_shape(Call *call) {
  require(call, shapes_equal(input(call, 0)->shape, input(call, 1)->shape), "%s and %s differ",
          shape_text(input(call, 0)->shape), shape_text(input(call, 1)->shape));
  call->args[0].tensor = to_dtype(input(call, 0), input(call, 1)->dtype);
  require_one_float_dtype(call, ~0U);
  call->out[0] = tensor_new(call->engine, FLOAT32, (Shape){0});
}

static void compute_mse(const Call *call, Backend *backend) {
  backend->mean_squared_error(backend, call->out[0], input(call, 0), input(call, 1));
}

static void mse_grad_shape(Call *call) {
  call->out[0] = new_like(input(call, 1));
}

static void compute_mse_grad(const Call *call, Backend *backend) {
  static const Program SLOPE = {
      4, 3, {{POINT_SUB, 1, 2}, {POINT_MUL, RESULT(0), 0}, {POINT_MUL, RESULT(1), 3}}};
  Operand operands[] = {{input(call, 0), 0},
                        {input(call, 1), 0},
                        {input(call, 2), 0},
                        {NULL, 2 / (float)element_count(input(call, 1))}};
  backend->pointwise(backend, &SLOPE, operands, call->out[0]);
}

static const Op OP_MSE_BACKWARD = {
    "aten::mse_loss_backward",
    "aten::mse_loss_backward(Tensor grad_output, Tensor self, Tensor target) -> Tensor",
    .shape = mse_grad_shape, .compute = compute_mse_grad, .takes_any_dtype = true};

static void mse_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] = CALL(OP_MSE_BACKWARD, TENSOR(grad), call->args[0], call->args[1]);
  grads[1] = wants_grad(call, 1) ? neg(grads[0]) : NULL;
}

const Op OP_MSE_LOSS = {"aten::mse_loss",   "aten::mse_loss(Tensor self, Tensor target) -> Tensor",
                        .shape = mse_shape, .compute = compute_mse,
                        .dense = ~0U,       BACKWARD(mse_backward, "MseLossBackward0")};

static void cross_entropy_shape(Call *call) {
  const Tensor *logits = input(call, 0), *labels = input(call, 1);
  require(call,
          logits->shape.rank == 2 && labels->dtype == INT32 &&
              shapes_equal(labels->shape, SHAPE(size_of(logits, 0))),
          "needs (batch, class) scores and an int32 label for each, not %s and %s", shape_text(logits->shape),
          shape_text(labels->shape));
  require_one_float_dtype(call, ARGUMENT_BIT(0));
  call->out[0] = tensor_new(call->engine, FLOAT32, (Shape){0});
  call->out[1] = new_like(logits);
}

static void compute_cross_entropy(const Call *call, Backend *backend) {
  (backend->cross_entropy)(backend, call->out[0], call->out[1], input(call, 0), input(call, 1));
}

static void cross_entropy_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] = grad == call->engine->unit ? call->out[1] : mul(call->out[1], grad);
}

const Op OP_CROSS_ENTROPY = {"aten::cross_entropy_loss",
                             "aten::cross_entropy_loss(Tensor self, Tensor target) -> Tensor",
                             .shape = cross_entropy_shape,
                             .compute = compute_cross_entropy,
                             .dense = ~0U,
                             BACKWARD(cross_entropy_backward, "NllLossBackward0")};
