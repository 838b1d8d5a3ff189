// Views and sums: ops that move values about.
#include "workloads/engine/ops.h"

static void view_shape(Call *call) {
  Tensor *view = call->out[0] = tensor_alias(input(call, 0));
  view->shape = call->args[1].list;
  tensor_set_contiguous_strides(view);
}

static void view_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] = reshape(grad, input(call, 0)->shape);
}

static const Op OP_VIEW = {"aten::view", "aten::view(Tensor self, int[] size) -> Tensor", .shape = view_shape,
                           .dense = ARGUMENT_BIT(0), BACKWARD(view_backward, "ViewBackward0")};

static Tensor *reshaped(const Call *call, Shape shape) {
  int64_t count = element_count(input(call, 0)), known = 1, *open = NULL;
  bool is_valid = true;
  for (int axis = 0; axis < shape.rank; axis++) {
    if (shape.sizes[axis] == -1 && !open)
      open = &shape.sizes[axis];
    else
      is_valid &= shape.sizes[axis] > 0 && !__builtin_mul_overflow(known, shape.sizes[axis], &known);
  }
  require(call, is_valid && (open ? count % known == 0 : count == known), "%s cannot become %s",
          shape_text(input(call, 0)->shape), shape_text(shape));
  if (open)
    *open = count / known;
  return CALL(OP_VIEW, call->args[0], INTEGERS(shape));
}

// The shape with its axes from `first` to `last` replaced.
static Shape spliced(const Call *call, int first, int last, Shape middle) {
  Shape old = input(call, 0)->shape, shape = {0};
  require(call, first <= last && old.rank - (last - first + 1) + middle.rank <= MAX_RANK,
          "the axes do not fit %s", shape_text(old));
  for (int axis = 0; axis < old.rank; axis++) {
    for (int i = 0; axis == first && i < middle.rank; i++)
      shape.sizes[shape.rank++] = middle.sizes[i];
    if (axis < first || axis > last)
      shape.sizes[shape.rank++] = old.sizes[axis];
  }
  return shape;
}

static Tensor *compose_reshape(const Call *call) {
  return reshaped(call, call->args[1].list);
}

static Tensor *compose_flatten(const Call *call) {
  int rank = input(call, 0)->shape.rank;
  return reshaped(call, spliced(call, axis_of(call, 1, rank), axis_of(call, 2, rank), SHAPE(-1)));
}

static Tensor *compose_unflatten(const Call *call) {
  int axis = axis_of(call, 1, input(call, 0)->shape.rank);
  return reshaped(call, spliced(call, axis, axis, call->args[2].list));
}

const Op OP_RESHAPE = {"aten::reshape", "aten::reshape(Tensor self, int[] shape) -> Tensor",
                       .compose = compose_reshape};
const Op OP_FLATTEN = {"aten::flatten",
                       "aten::flatten.using_ints(Tensor self, int start_dim=0, int end_dim=-1) -> Tensor",
                       .compose = compose_flatten};
const Op OP_UNFLATTEN = {"aten::unflatten",
                         "aten::unflatten.int(Tensor self, int dim, int[] sizes) -> Tensor",
                         .compose = compose_unflatten};

static void transpose_shape(Call *call) {
  const Tensor *tensor = input(call, 0);
  int rank = tensor->shape.rank;
  require(call, call->op == &OP_TRANSPOSE || rank == 2, "needs a matrix, not %s", shape_text(tensor->shape));
  int axes[] = {call->op == &OP_T ? 0 : axis_of(call, 1, rank),
                call->op == &OP_T ? 1 : axis_of(call, 2, rank)};
  Tensor *view = call->out[0] = tensor_alias(tensor);
  for (int i = 0; i < 2; i++) {
    view->shape.sizes[axes[i]] = size_of(tensor, axes[1 - i]);
    view->strides[axes[i]] = stride_of(tensor, axes[1 - i]);
  }
}

static void transpose_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] =
      call->op == &OP_T ? transposed(grad) : CALL(OP_TRANSPOSE, TENSOR(grad), call->args[1], call->args[2]);
}

const Op OP_T = {"aten::t", "aten::t(Tensor self) -> Tensor", .shape = transpose_shape,
                 BACKWARD(transpose_backward, "TBackward0")};
const Op OP_TRANSPOSE = {"aten::transpose", "aten::transpose.int(Tensor self, int dim0, int dim1) -> Tensor",
                         .shape = transpose_shape, BACKWARD(transpose_backward, "TransposeBackward0")};

static void narrow_to_index(Tensor *tensor, int axis, int64_t index) {
  tensor->data = (char *)tensor->data + (index < 0 ? index + size_of(tensor, axis) : index) *
                                            stride_of(tensor, axis) * (int64_t)dtype_bytes(tensor->dtype);
  for (tensor->shape.rank--; axis < tensor->shape.rank; axis++) {
    tensor->shape.sizes[axis] = tensor->shape.sizes[axis + 1];
    tensor->strides[axis] = tensor->strides[axis + 1];
  }
}

static void select_shape(Call *call) {
  int axis = axis_of(call, 1, input(call, 0)->shape.rank);
  int64_t index = call->args[2].integer, size = size_of(input(call, 0), axis);
  require(call, index >= -size && index < size, "there is no index %jd in %s", (intmax_t)index,
          shape_text(input(call, 0)->shape));
  narrow_to_index(call->out[0] = tensor_alias(input(call, 0)), axis, index);
}

static void unselect_shape(Call *call) {
  call->out[0] = tensor_new(call->engine, input(call, 0)->dtype, call->args[1].list);
}

static void unselect(const Call *call, Backend *backend) {
  Tensor part = *call->out[0];
  narrow_to_index(&part, axis_of(call, 2, part.shape.rank), call->args[3].integer);
  backend->pointwise(backend, &COPY_PROGRAM, &(Operand){NULL, 0}, call->out[0]);
  backend->pointwise(backend, &COPY_PROGRAM, &(Operand){input(call, 0), 0}, &part);
}

static const Op OP_SELECT_BACKWARD = {
    "aten::select_backward",
    "aten::select_backward(Tensor grad_output, int[] input_sizes, int dim, int index) -> Tensor",
    .shape = unselect_shape, .compute = unselect, .takes_any_dtype = true};

static void select_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] =
      CALL(OP_SELECT_BACKWARD, TENSOR(grad), INTEGERS(input(call, 0)->shape), call->args[1], call->args[2]);
}

const Op OP_SELECT = {"aten::select", "aten::select.int(Tensor self, int dim, int index) -> Tensor",
                      .shape = select_shape, BACKWARD(select_backward, "SelectBackward0")};

// Over one axis, which stays with size 1.
static void sum_shape(Call *call) {
  Shape shape = input(call, 0)->shape;
  shape.sizes[call->args[1].list.sizes[0]] = 1;
  call->out[0] = tensor_new(call->engine, input(call, 0)->dtype, shape);
}

static void compute_sum(const Call *call, Backend *backend) {
  const Tensor *tensor = input(call, 0);
  int axis = (int)call->args[1].list.sizes[0];
  int64_t inner = 1;
  for (int later = axis + 1; later < tensor->shape.rank; later++)
    inner *= size_of(tensor, later);
  backend->sum(backend, call->out[0], tensor, element_count(call->out[0]) / inner, size_of(tensor, axis),
               inner);
}

const Op OP_SUM = {"aten::sum", "aten::sum.dim_IntList(Tensor self, int[] dim) -> Tensor", .shape = sum_shape,
                   .compute = compute_sum, .dense = ARGUMENT_BIT(0)};

Tensor *sum_to_shape(Tensor *tensor, Shape shape) {
  if (shapes_equal(tensor->shape, shape))
    return tensor;
  for (int axis = 0, missing = tensor->shape.rank - shape.rank; axis < tensor->shape.rank; axis++)
    if (size_of(tensor, axis) > 1 && (axis < missing || shape.sizes[axis - missing] == 1))
      tensor = CALL(OP_SUM, TENSOR(tensor), INTEGERS(SHAPE(axis)));
  return CALL(OP_VIEW, TENSOR(tensor), INTEGERS(shape));
}
