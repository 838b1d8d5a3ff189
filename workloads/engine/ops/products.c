// Matrix products.
#include "workloads/engine/ops.h"
#include "workloads/engine/tape.h"

static const Op OP_MM, OP_BMM, OP_ADDMM, OP_ADDMM_ACTIVATION;

static int first_factor(const Call *call) {
  return call->op == &OP_ADDMM || call->op == &OP_ADDMM_ACTIVATION;
}

static void product_shape(Call *call) {
  int first = first_factor(call);
  for (int i = first; i < first + 2; i++) {
    const Tensor *factor = input(call, i);
    if (!is_row_major(factor) && !is_column_major(factor))
      call->args[i].tensor = CALL(OP_CLONE, call->args[i]);
  }
  const Tensor *a = input(call, first), *b = input(call, first + 1), *bias = first ? input(call, 0) : NULL;
  require(call, size_of(a, -1) == size_of(b, -2), "cannot multiply %s by %s", shape_text(a->shape),
          shape_text(b->shape));
  require(call, !bias || shapes_equal(bias->shape, SHAPE(size_of(b, -1))), "the bias does not fit %s",
          shape_text(b->shape));
  require_one_float_dtype(call, ~0U);
  Shape shape = a->shape;
  shape.sizes[shape.rank - 1] = size_of(b, -1);
  call->out[0] = tensor_new(call->engine, a->dtype, shape);
}

static void compute_product(const Call *call, Backend *backend) {
  int first = first_factor(call);
  (backend->matmul)(backend, call->out[0], input(call, first), input(call, first + 1),
                    first ? input(call, 0) : NULL, call->op == &OP_ADDMM_ACTIVATION);
}

static Tensor *flipped(Tensor *matrices) {
  return matrices->shape.rank == 2 ? transposed(matrices) : transpose(matrices, 1, 2);
}

static Tensor *product(Tensor *a, Tensor *b) {
  return CALL(*(a->shape.rank == 2 ? &OP_MM : &OP_BMM), TENSOR(a), TENSOR(b));
}

static void linear_grad_shape(Call *call) {
  const Tensor *weight = input(call, 2);
  call->out[0] = call->args[4].integer ? new_like(input(call, 1)) : NULL;
  call->out[1] = new_like(weight);
  call->out[2] = tensor_new(call->engine, weight->dtype, SHAPE(size_of(weight, 0)));
}

static void compute_linear_grad(const Call *call, Backend *backend) {
  backend->linear_backward(backend,
                           &(LinearBackwardArgs){call->out[0], call->out[1], call->out[2], input(call, 0),
                                                 input(call, 1), input(call, 2), input(call, 3)});
}

static const Op OP_LINEAR_BACKWARD = {
    "fused::linear_backward",
    "fused::linear_backward(Tensor grad_output, Tensor input, Tensor weight, Tensor? rectified, bool "
    "wants_input_grad) -> (Tensor, Tensor, Tensor)",
    .shape = linear_grad_shape, .compute = compute_linear_grad, .dense = ~0U};

static bool fuses_backward(const Call *call) {
  enum { MOST_PRODUCTS = 1 << 22 }; // beyond this, a library's tiles repay their launches
  return call->engine->fuses_backward && call->engine->backend->linear_backward && first_factor(call) &&
         wants_grad(call, 0) && wants_grad(call, 2) &&
         element_count(call->out[0]) * size_of(input(call, 1), 1) <= MOST_PRODUCTS;
}

static void linear_backward(const Call *call, Tensor *grad, Tensor **grads) {
  Tensor *outputs[MAX_OUTPUTS], *rectified = call->op == &OP_ADDMM_ACTIVATION ? call->out[0] : NULL;
  grads[1] = CALL_FOR_ALL(outputs, OP_LINEAR_BACKWARD, TENSOR(grad), call->args[1],
                          TENSOR(transposed(input(call, 2))), TENSOR(rectified), FLAG(wants_grad(call, 1)));
  grads[2] = transposed(outputs[1]);
  grads[0] = outputs[2];
}

static void product_backward(const Call *call, Tensor *grad, Tensor **grads) {
  if (fuses_backward(call)) {
    linear_backward(call, grad, grads);
    return;
  }
  int first = first_factor(call);
  Tensor *a = input(call, first), *b = input(call, first + 1);
  if (call->op == &OP_ADDMM_ACTIVATION)
    grad = CALL(OP_THRESHOLD_BACKWARD, TENSOR(grad), TENSOR(call->out[0]));
  grads[0] = grad;
  grads[first] = a->requires_grad ? product(grad, flipped(b)) : NULL;
  // A gradient laid out as its weight is needs no copy.
  if (b->requires_grad)
    grads[first + 1] = is_column_major(b) ? flipped(product(flipped(grad), a)) : product(flipped(a), grad);
}

#define PRODUCT(backward_name)                                                    \
  .shape = product_shape, .compute = compute_product, .takes_narrow_dtype = true, \
  BACKWARD(product_backward, backward_name)

static const Op OP_MM = {"aten::mm", "aten::mm(Tensor self, Tensor mat2) -> Tensor", PRODUCT("MmBackward0")};
static const Op OP_BMM = {"aten::bmm", "aten::bmm(Tensor self, Tensor mat2) -> Tensor",
                          PRODUCT("BmmBackward0")};
static const Op OP_ADDMM = {
    "aten::addmm",
    "aten::addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor",
    .dense = ARGUMENT_BIT(0), PRODUCT("AddmmBackward0")};
static const Op OP_ADDMM_ACTIVATION = {"aten::_addmm_activation",
                                       "aten::_addmm_activation(Tensor? self, Tensor mat1, Tensor mat2, *, "
                                       "Scalar beta=1, Scalar alpha=1) -> Tensor",
                                       .dense = ARGUMENT_BIT(0), PRODUCT("AddmmActivationBackward0")};

static Tensor *as_rows(const Call *call, Tensor *x) {
  require(call, x->shape.rank > 0, "needs a vector or more");
  return x->shape.rank == 2 ? x : reshape(x, SHAPE(-1, size_of(x, -1)));
}

// Gives the result the leading axes of `x` again.
static Tensor *with_axes_of(Tensor *result, const Tensor *x) {
  Shape shape = x->shape;
  shape.sizes[shape.rank - 1] = size_of(result, -1);
  return shapes_equal(shape, result->shape) ? result : reshape(result, shape);
}

static Tensor *compose_linear(const Call *call) {
  Tensor *rows = as_rows(call, input(call, 0)), *weight = transposed(input(call, 1));
  const Op *op = call->op == &OP_LINEAR_RELU ? &OP_ADDMM_ACTIVATION : input(call, 2) ? &OP_ADDMM : NULL;
  return with_axes_of(op ? CALL(*op, call->args[2], TENSOR(rows), TENSOR(weight), INTEGER(1), INTEGER(1))
                         : product(rows, weight),
                      input(call, 0));
}

static Tensor *compose_matmul(const Call *call) {
  Tensor *a = input(call, 0), *b = input(call, 1);
  if (b->shape.rank == 2)
    return with_axes_of(product(as_rows(call, a), b), a);
  int rank = a->shape.rank;
  require(call,
          rank > 2 && rank == b->shape.rank &&
              memcmp(a->shape.sizes, b->shape.sizes, (size_t)(rank - 2) * sizeof(int64_t)) == 0,
          "%s and %s must have the same batch axes", shape_text(a->shape), shape_text(b->shape));
  // Copying a transposed matrix as it lies is far quicker than transposing it.
  Tensor *right = stride_of(b, -1) == 1
                      ? reshape(b, SHAPE(-1, size_of(b, -2), size_of(b, -1)))
                      : flipped(reshape(transpose(b, -2, -1), SHAPE(-1, size_of(b, -1), size_of(b, -2))));
  return with_axes_of(product(reshape(a, SHAPE(-1, size_of(a, -2), size_of(a, -1))), right), a);
}

const Op OP_LINEAR = {"aten::linear",
                      "aten::linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor",
                      .compose = compose_linear, .autocasts = true};
const Op OP_LINEAR_RELU = {"fused::linear_relu",
                           "fused::linear_relu(Tensor input, Tensor weight, Tensor? bias) -> Tensor",
                           .compose = compose_linear, .autocasts = true};
const Op OP_MATMUL = {"aten::matmul", "aten::matmul(Tensor self, Tensor other) -> Tensor",
                      .compose = compose_matmul, .autocasts = true};
