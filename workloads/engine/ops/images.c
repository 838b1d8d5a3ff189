// Convolution and pooling.
#include "workloads/engine/ops.h"
#include "workloads/engine/tape.h"

static ConvGeometry geometry_at(const Call *call, int position) {
  const int64_t *stride = call->args[position].list.sizes, *padding = call->args[position + 1].list.sizes;
  return (ConvGeometry){{stride[0], stride[1]}, {padding[0], padding[1]}};
}

static void conv_shape(Call *call) {
  enum { LARGEST = 1 << 20 };
  const Tensor *x = input(call, 0), *weight = input(call, 1), *bias = input(call, 2);
  require(call,
          x->shape.rank == 4 && weight->shape.rank == 4 && size_of(x, 1) == size_of(weight, 1) &&
              (!bias || shapes_equal(bias->shape, SHAPE(size_of(weight, 0)))),
          "the input %s does not fit the weight %s", shape_text(x->shape), shape_text(weight->shape));
  require(call,
          call->args[3].list.rank == 2 && call->args[4].list.rank == 2 &&
              shapes_equal(call->args[5].list, SHAPE(1, 1)) && call->args[6].integer == 1,
          "takes two strides and two paddings, and neither dilation nor groups");
  require_one_float_dtype(call, ~0U);
  ConvGeometry geometry = geometry_at(call, 3);
  Shape shape = SHAPE(size_of(x, 0), size_of(weight, 0), 0, 0);
  for (int i = 0; i < 2; i++) {
    require(call,
            geometry.stride[i] > 0 && geometry.stride[i] < LARGEST && geometry.padding[i] >= 0 &&
                geometry.padding[i] < LARGEST,
            "the stride or padding is out of range");
    int64_t room = size_of(x, 2 + i) + 2 * geometry.padding[i] - size_of(weight, 2 + i);
    require(call, room >= 0, "the input %s is smaller than the weight %s", shape_text(x->shape),
            shape_text(weight->shape));
    shape.sizes[2 + i] = room / geometry.stride[i] + 1;
  }
  call->out[0] = tensor_new(call->engine, x->dtype, shape);
}

static void compute_conv(const Call *call, Backend *backend) {
  (backend->conv2d)(backend, call->out[0], input(call, 0), input(call, 1), input(call, 2),
                    geometry_at(call, 3));
}

static void conv_grad_shape(Call *call) {
  const int64_t *wanted = call->args[10].list.sizes;
  call->out[0] = wanted[0] ? new_like(input(call, 1)) : NULL;
  call->out[1] = new_like(input(call, 2));
  call->out[2] = wanted[2] ? tensor_new(call->engine, input(call, 2)->dtype, call->args[3].list) : NULL;
}

static void compute_conv_grad(const Call *call, Backend *backend) {
  backend->conv2d_backward(backend, call->out[0], call->out[1], call->out[2], input(call, 0), input(call, 1),
                           input(call, 2), geometry_at(call, 4));
}

static const Op OP_CONV_BACKWARD = {
    "aten::convolution_backward",
    "aten::convolution_backward(Tensor grad_output, Tensor input, Tensor weight, int[] bias_sizes, int[] "
    "stride, int[] padding, int[] dilation, bool transposed, int[] output_padding, int groups, bool[3] "
    "output_mask) -> (Tensor, Tensor, Tensor)",
    .shape = conv_grad_shape, .compute = compute_conv_grad, .dense = ARGUMENT_BIT(0)};

static void conv_backward(const Call *call, Tensor *grad, Tensor **grads) {
  Argument wanted = {IS_FLAGS, .list = SHAPE(wants_grad(call, 0), true, wants_grad(call, 2))};
  CALL_FOR_ALL(grads, OP_CONV_BACKWARD, TENSOR(grad), call->args[0], call->args[1],
               INTEGERS(SHAPE(size_of(grad, 1))), call->args[3], call->args[4], call->args[5], FLAG(false),
               INTEGERS(SHAPE(0, 0)), INTEGER(1), wanted);
}

const Op OP_CONV2D = {"aten::conv2d",
                      "aten::conv2d(Tensor input, Tensor weight, Tensor? bias, int[2] stride, int[2] "
                      "padding, int[2] dilation, int groups) -> Tensor",
                      .shape = conv_shape,
                      .compute = compute_conv,
                      .dense = ARGUMENT_BIT(0) | ARGUMENT_BIT(1) | ARGUMENT_BIT(2),
                      .autocasts = true,
                      BACKWARD(conv_backward, "ConvolutionBackward0")};

static void pool_shape(Call *call) {
  Shape shape = input(call, 0)->shape, window = call->args[1].list;
  require(call,
          shape.rank == 4 && window.rank == 2 && window.sizes[0] == window.sizes[1] && window.sizes[0] > 0 &&
              window.sizes[0] <= min_i64(shape.sizes[2], shape.sizes[3]) &&
              shape.sizes[2] * shape.sizes[3] <= INT32_MAX,
          "needs images and a square window that fits them, not %s and %s", shape_text(shape),
          shape_text(window));
  require_one_float_dtype(call, ~0U);
  shape.sizes[2] /= window.sizes[0];
  shape.sizes[3] /= window.sizes[0];
  call->out[0] = tensor_new(call->engine, input(call, 0)->dtype, shape);
  call->out[1] = tensor_new(call->engine, INT32, shape);
}

static void compute_pool(const Call *call, Backend *backend) {
  backend->max_pool(backend, call->out[0], call->out[1], input(call, 0), call->args[1].list.sizes[0]);
}

static void pool_grad_shape(Call *call) {
  call->out[0] = new_like(input(call, 1));
}

static void compute_pool_grad(const Call *call, Backend *backend) {
  backend->max_pool_backward(backend, call->out[0], input(call, 0), input(call, 2),
                             call->args[3].list.sizes[0]);
}

static const Op OP_POOL_BACKWARD = {"aten::max_pool2d_with_indices_backward",
                                    "aten::max_pool2d_with_indices_backward(Tensor grad_output, Tensor self, "
                                    "Tensor indices, int[2] kernel_size) -> Tensor",
                                    .shape = pool_grad_shape, .compute = compute_pool_grad,
                                    .dense = ARGUMENT_BIT(0)};

static void pool_backward(const Call *call, Tensor *grad, Tensor **grads) {
  grads[0] = CALL(OP_POOL_BACKWARD, TENSOR(grad), call->args[0], TENSOR(call->out[1]), call->args[1]);
}

static const Op OP_POOL_WITH_INDICES = {
    "aten::max_pool2d_with_indices",
    "aten::max_pool2d_with_indices(Tensor self, int[2] kernel_size) -> (Tensor, Tensor)",
    .shape = pool_shape,
    .compute = compute_pool,
    .dense = ARGUMENT_BIT(0),
    BACKWARD(pool_backward, "MaxPool2DWithIndicesBackward0")};

static Tensor *compose_pool(const Call *call) {
  return CALL(OP_POOL_WITH_INDICES, call->args[0], call->args[1]);
}

const Op OP_MAX_POOL2D = {"aten::max_pool2d", "aten::max_pool2d(Tensor self, int[2] kernel_size) -> Tensor",
                          .compose = compose_pool};
