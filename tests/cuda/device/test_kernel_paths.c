// tests/engine has the cases for every op. These are the sizes and layouts at which the CUDA back end changes
// its ways: each must give the CPU's output and gradients, in each dtype.
#include "tests/cuda/device/device.h"

enum { MOST_INPUTS = 4 };

typedef Tensor *Function(Tensor **x);

typedef struct {
  const char *name;
  Function *function;
  Shape shapes[MOST_INPUTS];
} Case;

// A view that starts one element into its memory, so that no vector of it is aligned.
static Tensor *misaligned(Tensor *x) {
  Tensor *view = tensor_new(x->engine, x->dtype, SHAPE(element_count(x) + 1));
  view->data = (char *)view->data + dtype_bytes(x->dtype);
  view->shape = x->shape;
  tensor_set_contiguous_strides(view);
  Backend *backend = x->engine->backend;
  backend->pointwise(backend, &(Program){1, 1, {{POINT_COPY, 0, 0}}}, &(Operand){x, 0}, view);
  return view;
}

#define FUNCTION(name, ...)         \
  static Tensor *name(Tensor **x) { \
    return __VA_ARGS__;             \
  }

// clang-format off
FUNCTION(sum_of, add(x[0], x[1]))
FUNCTION(chain, tanh_of(divide(mul(sigmoid(x[0]), neg(x[1])), exp_of(scale(x[0], 0.25)))))
FUNCTION(mixed_dtypes, sub(x[0], to_dtype(x[1], FLOAT32)))
FUNCTION(sum_of_views, add(select_at(x[0], 1, 1), transposed(x[1])))
FUNCTION(misaligned_sum, add(misaligned(x[0]), x[1]))
FUNCTION(softmax_of, softmax(x[0]))
FUNCTION(misaligned_softmax, mul(softmax(misaligned(x[0])), x[0]))
FUNCTION(norm, layer_norm(x[0], x[1], x[2]))
FUNCTION(linear_of, linear(x[0], x[1], x[2]))
FUNCTION(linear_relu, CALL(OP_LINEAR_RELU, TENSOR(x[0]), TENSOR(x[1]), TENSOR(x[2])))
FUNCTION(misaligned_linear, add(linear(x[0], x[1], x[2]), linear(misaligned(x[0]), x[1], misaligned(x[2]))))
FUNCTION(batch_product, matmul(transpose(x[0], 1, 2), transpose(x[1], 1, 2)))
FUNCTION(convolution, conv2d(x[0], x[1], x[2], 1, 0))
FUNCTION(sparse_convolution, conv2d(x[0], x[1], x[2], 3, 3))
FUNCTION(pooling, max_pool2d(x[0], 3))
FUNCTION(dropped, dropout(x[0], 0.3, true))
FUNCTION(attention, scaled_dot_product_attention(x[0], x[1], x[2]))
// clang-format on

static Tensor *packed_attention(Tensor **x) {
  Tensor *parts[3];
  for (int i = 0; i < 3; i++)
    parts[i] = transpose(select_at(x[0], 2, i), 1, 2);
  return attention(parts);
}

static Tensor *norm_with_residual(Tensor **x) {
  NO_GRAD(x[0]->engine); // or the sum would be a kernel of its own
  return CALL(OP_ADD_LAYER_NORM, TENSOR(x[0]), INTEGERS(x[1]->shape), TENSOR(x[1]), TENSOR(x[2]),
              NUMBER(1e-5), TENSOR(x[3]));
}

static Tensor *fused_backward(Tensor **x) {
  x[0]->engine->fuses_backward = true;
  return add(linear_relu(x), linear(x[3], x[1], x[2]));
}

static Tensor *classification(Tensor **x) {
  int32_t *labels = keep(NEW_ARRAY(int32_t, (size_t)size_of(x[0], 0)));
  for (int64_t i = 0; i < size_of(x[0], 0); i++)
    labels[i] = (int32_t)(i * 7 % size_of(x[0], 1));
  return cross_entropy(x[0], tensor_from_host(x[0]->engine, INT32, SHAPE(size_of(x[0], 0)), labels));
}

static const Case CASES[] = {
    {"vectors", chain, {{2, {33, 72}}, {2, {33, 72}}}},
    {"vectors of four only", chain, {{1, {12}}, {1, {12}}}},
    {"no vectors", chain, {{2, {31, 9}}, {2, {31, 9}}}},
    {"vectors of two dtypes", mixed_dtypes, {{1, {4096}}, {1, {4096}}}},
    {"a row and a column broadcast", sum_of, {{3, {3, 1, 16}}, {2, {5, 1}}}},
    {"strided and transposed", sum_of_views, {{3, {8, 3, 16}}, {2, {16, 8}}}},
    {"misaligned operand", misaligned_sum, {{1, {64}}, {1, {64}}}},
    {"tall sum", sum_of, {{2, {1500, 37}}, {1, {37}}}},
    {"sum of all", sum_of, {{1, {3000}}, {1, {1}}}},
    {"short wide sum", sum_of, {{3, {5, 2, 300}}, {3, {5, 1, 300}}}},
    {"softmax, a warp a row", softmax_of, {{2, {11, 64}}}},
    {"softmax, a block a row", softmax_of, {{2, {3, 2048}}}},
    {"softmax, the largest block", softmax_of, {{2, {2, 17001}}}},
    {"misaligned softmax", misaligned_softmax, {{2, {3, 64}}}},
    {"norm, a warp a row", norm, {{2, {70, 512}}, {1, {512}}, {1, {512}}}},
    {"norm, a block a row", norm, {{2, {3, 1001}}, {1, {1001}}, {1, {1001}}}},
    {"norm with residual", norm_with_residual, {{2, {9, 520}}, {1, {520}}, {1, {520}}, {2, {9, 520}}}},
    {"bias epilogue", linear_of, {{2, {37, 24}}, {2, {10, 24}}, {1, {10}}}},
    {"ReLU epilogue", linear_relu, {{2, {32, 16}}, {2, {8, 16}}, {1, {8}}}},
    {"one output", linear_relu, {{2, {50, 20}}, {2, {1, 20}}, {1, {1}}}},
    {"one sample of one input", linear_of, {{2, {1, 1}}, {2, {5, 1}}, {1, {5}}}},
    {"one shape at two alignments", misaligned_linear, {{2, {16, 32}}, {2, {8, 32}}, {1, {8}}}},
    {"fused backward, few rows", fused_backward, {{2, {5, 37}}, {2, {9, 37}}, {1, {9}}, {2, {5, 37}}}},
    {"fused backward, many rows", fused_backward, {{2, {601, 3}}, {2, {2, 3}}, {1, {2}}, {2, {601, 3}}}},
    {"transposed batches", batch_product, {{3, {3, 5, 7}}, {3, {3, 6, 5}}}},
    {"planes beyond a block", convolution, {{4, {2, 2, 36, 39}}, {4, {3, 2, 3, 2}}, {1, {3}}}},
    {"windows with gaps, and in the padding",
     sparse_convolution,
     {{4, {2, 3, 8, 10}}, {4, {2, 3, 2, 5}}, {1, {2}}}},
    {"pooling with a remainder", pooling, {{4, {2, 3, 11, 7}}}},
    {"dropout", dropped, {{1, {1000}}}},
    {"more samples and classes than a warp", classification, {{2, {70, 45}}}},
    {"attention for cuDNN", packed_attention, {{5, {2, 77, 3, 2, 16}}}},
    {"attention with odd heads", attention, {{4, {2, 2, 5, 7}}, {4, {2, 2, 70, 7}}, {4, {2, 2, 70, 7}}}},
    {"attention with wide heads",
     attention,
     {{4, {1, 1, 66, 136}}, {4, {1, 1, 3, 136}}, {4, {1, 1, 3, 136}}}},
};

// The output, then each input's gradient or NULL. Inputs are numbers that every dtype holds exactly.
static void evaluate(const Case *test, Engine *engine, Dtype dtype, Tensor *results[1 + MOST_INPUTS]) {
  Tensor *inputs[MOST_INPUTS] = {0};
  engine->fuses_backward = false;
  for (int i = 0; i < MOST_INPUTS && test->shapes[i].rank > 0; i++) {
    inputs[i] = to_dtype(to_dtype(tensor_uniform(engine, test->shapes[i], -1, 1), BFLOAT16), dtype);
    inputs[i]->requires_grad = true;
  }
  Tensor *out = results[0] = test->function(inputs);
  Tensor *loss = mse_loss(out, tensor_uniform(engine, out->shape, -1, 1));
  if (loss->requires_grad) // the scale keeps gradients clear of fp16's underflow
    backward(scale(loss, 8.0 * (double)element_count(out)));
  for (int i = 0; i < MOST_INPUTS; i++)
    results[1 + i] = inputs[i] ? inputs[i]->grad : NULL;
}

static void compare_all(Dtype dtype, double tolerance) {
  Engine *gpu = gpu_engine(), *cpu = reference_engine();
  for (const Case *test = CASES; test < CASES + COUNT_OF(CASES); test++) {
    Tensor *actual[1 + MOST_INPUTS], *expected[1 + MOST_INPUTS];
    evaluate(test, gpu, dtype, actual);
    evaluate(test, cpu, FLOAT32, expected);
    for (int i = 0; i <= MOST_INPUTS; i++)
      if (actual[i] || expected[i])
        expect_close(actual[i], expected[i], tolerance, text_of("%s: result %d", test->name, i));
  }
}

Test(kernel_paths, agree_with_the_cpu_in_fp32) {
  compare_all(FLOAT32, 1e-4);
}

Test(kernel_paths, agree_with_the_cpu_in_fp16) {
  compare_all(FLOAT16, 1e-2);
}

Test(kernel_paths, agree_with_the_cpu_in_bf16) {
  compare_all(BFLOAT16, 4e-2);
}

Test(kernel_paths, adam_takes_more_tensors_than_fit_in_a_launch) {
  enum { TENSORS = 100 };
  Engine *engines[] = {gpu_engine(), reference_engine()};
  AdamSlot slots[2][TENSORS];
  for (int side = 0; side < 2; side++) {
    Engine *engine = engines[side];
    for (int i = 0; i < TENSORS; i++) {
      Tensor *value = tensor_normal(engine, SHAPE(1 + 23 * i));
      slots[side][i] =
          (AdamSlot){value, full_like(value, 0), full_like(value, 0), tensor_normal(engine, value->shape)};
    }
    Tensor *step = tensor_from_host(engine, INT32, SHAPE(1), &(int32_t){0});
    for (int i = 0; i < 3; i++)
      engine->backend->adam(engine->backend, slots[side], TENSORS, (AdamSettings){0.1F, 0.9F, 0.999F, 1e-8F},
                            step);
  }
  for (int i = 0; i < TENSORS; i++)
    expect_close(slots[0][i].value, slots[1][i].value, 1e-4, text_of("tensor %d", i));
}
