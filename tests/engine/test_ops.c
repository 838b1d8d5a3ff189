// One list of cases, each checked against finite differences and against the plainest kernels.
#include "tests/engine/fixture.h"

#include <math.h>

enum { MOST_INPUTS = 4 };

typedef struct {
  const char *name;
  Tensor *(*run)(Tensor *a, Tensor *b, Tensor *c, Tensor *d);
  Shape shapes[MOST_INPUTS]; // up to the first of rank 0
} Case;

static Tensor *labels_for(const Tensor *logits) {
  int32_t labels[64];
  for (int i = 0; i < size_of(logits, 0); i++)
    labels[i] = (int32_t)(i * 5 % size_of(logits, 1));
  return tensor_from_host(logits->engine, INT32, SHAPE(size_of(logits, 0)), labels);
}

static Tensor *same_dropout_each_time(Tensor *x) {
  tensor_write(x->engine->dropout_state, &(int32_t){3});
  return dropout(x, 0.3, true);
}

static Tensor *add_layer_norm(Tensor *x, Tensor *residual, Tensor *weight, Tensor *bias) {
  return CALL(OP_ADD_LAYER_NORM, TENSOR(x), INTEGERS(weight->shape), TENSOR(weight), TENSOR(bias),
              NUMBER(1e-5), TENSOR(residual));
}

// Odd sizes leave a tail after any vector, and the large ones are shared among threads.
// clang-format off
#define CASES(X) \
  X(add, add(a, b), {2, {5, 19}}, {2, {5, 19}}) \
  X(add_broadcast, add(a, b), {3, {3, 1, 19}}, {2, {4, 1}}) \
  X(add_large, add(a, b), {2, {601, 523}}, {1, {523}}) \
  X(sub, sub(a, b), {2, {5, 19}}, {1, {19}}) \
  X(rsub, CALL(OP_RSUB, TENSOR(a), NUMBER(2), INTEGER(1)), {1, {35}}) \
  X(mul, mul(a, transposed(b)), {2, {5, 19}}, {2, {19, 5}}) \
  X(square, mul(a, a), {1, {35}}) \
  X(divide, divide(a, exp_of(b)), {2, {5, 19}}, {1, {19}}) \
  X(reciprocal, CALL(OP_RECIPROCAL, TENSOR(exp_of(a))), {1, {35}}) \
  X(scale, scale(neg(a), 1.5), {1, {35}}) \
  X(relu, relu(a), {2, {5, 19}}) \
  X(tanh, tanh_of(a), {2, {5, 19}}) \
  X(sigmoid, sigmoid(a), {2, {5, 19}}) \
  X(views, flatten(transpose(unflatten(a, 1, SHAPE(3, 4)), 0, 2), 1), {2, {5, 12}}) \
  X(select, reshape(select_at(a, 1, -1), SHAPE(-1)), {3, {3, 4, 5}}) \
  X(linear, linear(a, b, c), {3, {3, 5, 19}}, {2, {7, 19}}, {1, {7}}) \
  X(linear_to_one, linear(a, b, NULL), {2, {45, 19}}, {2, {1, 19}}) \
  X(linear_of_one, linear(a, b, c), {2, {1, 19}}, {2, {33, 19}}, {1, {33}}) \
  X(linear_tall, linear(a, b, c), {2, {1001, 50}}, {2, {21, 50}}, {1, {21}}) \
  X(linear_large, linear(a, b, c), {2, {203, 301}}, {2, {277, 301}}, {1, {277}}) \
  X(linear_relu, CALL(OP_LINEAR_RELU, TENSOR(a), TENSOR(b), TENSOR(c)), {2, {3, 19}}, {2, {4, 19}}, {1, {4}}) \
  X(matmul, matmul(transposed(a), b), {2, {19, 5}}, {2, {19, 7}}) \
  X(matmul_batch, matmul(a, transpose(b, 2, 3)), {4, {2, 3, 5, 9}}, {4, {2, 3, 7, 9}}) \
  X(conv, conv2d(a, b, c, 1, 0), {4, {3, 2, 11, 9}}, {4, {5, 2, 5, 5}}, {1, {5}}) \
  X(conv_padded, conv2d(a, b, NULL, 2, 1), {4, {2, 3, 8, 9}}, {4, {4, 3, 3, 2}}) \
  X(conv_large, conv2d(a, b, c, 1, 0), {4, {37, 6, 14, 14}}, {4, {16, 6, 5, 5}}, {1, {16}}) \
  X(pool, max_pool2d(a, 2), {4, {2, 3, 7, 37}}) \
  X(pool_by_three, max_pool2d(a, 3), {4, {2, 1, 7, 9}}) \
  X(softmax, softmax(a), {3, {2, 3, 37}}) \
  X(layer_norm, layer_norm(a, b, c), {3, {2, 3, 37}}, {1, {37}}, {1, {37}}) \
  X(add_layer_norm, add_layer_norm(a, b, c, d), {2, {5, 37}}, {2, {5, 37}}, {1, {37}}, {1, {37}}) \
  X(dropout, same_dropout_each_time(a), {2, {5, 37}}) \
  X(attention, scaled_dot_product_attention(a, b, c), {4, {2, 2, 5, 8}}, {4, {2, 2, 7, 8}}, {4, {2, 2, 7, 8}}) \
  X(attention_long, scaled_dot_product_attention(a, b, c), \
    {4, {1, 3, 139, 64}}, {4, {1, 3, 75, 64}}, {4, {1, 3, 75, 64}}) \
  X(attention_of_one_head, scaled_dot_product_attention(a, b, c), \
    {4, {1, 1, 300, 33}}, {4, {1, 1, 131, 33}}, {4, {1, 1, 131, 33}}) \
  X(mse, mse_loss(a, b), {2, {5, 7}}, {2, {5, 7}}) \
  X(cross_entropy, cross_entropy(a, labels_for(a)), {2, {6, 11}})
// clang-format on

#define UNUSED __attribute__((unused))
#define FUNCTION(name, expression, ...)                                                        \
  static Tensor *run_##name(Tensor *a, UNUSED Tensor *b, UNUSED Tensor *c, UNUSED Tensor *d) { \
    return expression;                                                                         \
  }
#define ROW(name, expression, ...) {#name, run_##name, {__VA_ARGS__}},
CASES(FUNCTION)
static const Case ALL[] = {CASES(ROW)};

typedef struct {
  Tensor *inputs[MOST_INPUTS], *output, *target;
  int count;
} Trial;

// Distinct values within (-1, 1), none near another or near 0, so that a small nudge crosses no kink.
static Tensor *spaced_values(Engine *engine, Shape shape) {
  int64_t count = shape_elements(shape), even = count + count % 2;
  float *values = NEW_ARRAY(float, (size_t)count);
  for (int64_t i = 0; i < count; i++) {
    int64_t other = (int64_t)(engine_random(engine) % (uint64_t)(i + 1));
    values[i] = values[other];
    values[other] = (float)(2 * i + 1 - even) / (float)even;
  }
  Tensor *tensor = tensor_from_host(engine, FLOAT32, shape, values);
  free(values);
  return tensor;
}

static Tensor *evaluate(const Case *test, Tensor *const *inputs) {
  return test->run(inputs[0], inputs[1], inputs[2], inputs[3]);
}

static Trial run_both_ways(const Case *test, Engine *engine, Dtype dtype) {
  Trial trial = {0};
  Tensor *converted[MOST_INPUTS] = {0};
  for (; trial.count < MOST_INPUTS && test->shapes[trial.count].rank > 0; trial.count++) {
    trial.inputs[trial.count] = spaced_values(engine, test->shapes[trial.count]);
    trial.inputs[trial.count]->requires_grad = true;
    converted[trial.count] = to_dtype(trial.inputs[trial.count], dtype);
  }
  trial.output = to_dtype(evaluate(test, converted), FLOAT32);
  trial.target = tensor_normal(engine, trial.output->shape);
  // A sum, since a mean's gradients would underflow in fp16.
  backward(scale(mse_loss(trial.output, trial.target), (double)element_count(trial.output)));
  return trial;
}

// The change in the loss from -step to +step, summed in double precision.
static double measure_slope(const Case *test, const Trial *trial, int position, int64_t index) {
  Tensor *input = trial->inputs[position];
  NO_GRAD(input->engine);
  float *values = tensor_floats(input), *target = tensor_floats(trial->target), middle = values[index];
  bool has_kinks = strstr(test->name, "pool") || strstr(test->name, "relu");
  float step = has_kinks ? fminf(0.002F, 0.5F / (float)element_count(input)) : 0.02F;
  double change = 0;
  for (int sign = -1; sign <= 1; sign += 2) {
    size_t mark = temporaries_begin(input->engine);
    values[index] = middle + (float)sign * step;
    tensor_write(input, values);
    float *output = tensor_floats(evaluate(test, trial->inputs));
    for (int64_t i = 0; i < element_count(trial->target); i++)
      change += sign * pow((double)output[i] - target[i], 2);
    free(output);
    temporaries_end(input->engine, mark, NULL, 0);
  }
  values[index] = middle;
  tensor_write(input, values);
  free(values);
  free(target);
  return change / (2 * step);
}

Test(ops, gradients_match_finite_differences) {
  for (const Case *test = ALL; test < ALL + COUNT_OF(ALL); test++) {
    Engine *engine = reference_engine();
    Trial trial = run_both_ways(test, engine, FLOAT32);
    for (int position = 0; position < trial.count; position++) {
      Tensor *grad = trial.inputs[position]->grad;
      cr_assert_not_null(grad, "%s: input %d has no gradient", test->name, position);
      float *slopes = tensor_floats(grad), largest = 0;
      for (int64_t i = 0; i < element_count(grad); i++)
        largest = fmaxf(largest, fabsf(slopes[i]));
      for (int64_t sample = 0; sample < 12; sample++) {
        int64_t index = (element_count(grad) - 1) * sample / 11;
        double measured = measure_slope(test, &trial, position, index);
        cr_expect_leq(fabs(measured - slopes[index]), 3e-3 * largest, "%s: input %d at %jd has %g, not %g",
                      test->name, position, (intmax_t)index, slopes[index], measured);
      }
      free(slopes);
    }
    engine_free(engine);
  }
}

static void expect_like_reference(const char *vector_set, Dtype dtype, double tolerance) {
  for (const Case *test = ALL; test < ALL + COUNT_OF(ALL); test++) {
    // Rounding makes ties among a window's values, and then the gradient may rightly go elsewhere.
    bool compares_grads = dtype == FLOAT32 || !strstr(test->name, "pool");
    Engine *reference = reference_engine();
    Trial expected = run_both_ways(test, reference, FLOAT32);
    if (vector_set)
      setenv("TRACEBENCH_VECTOR", vector_set, 1);
    Engine *engine = test_engine();
    Trial actual = run_both_ways(test, engine, dtype);
    expect_close(actual.output, expected.output, tolerance, test->name);
    for (int i = 0; i < actual.count && i < expected.count && compares_grads; i++)
      expect_close(actual.inputs[i]->grad, expected.inputs[i]->grad, tolerance,
                   text_of("%s: gradient %d", test->name, i));
    engine_free(engine);
    engine_free(reference);
  }
}

Test(ops, the_device_agrees_with_the_plainest_kernels) {
  expect_like_reference(NULL, FLOAT32, 2e-5);
}

Test(ops, narrower_vectors_agree_too) {
  expect_like_reference("avx2", FLOAT32, 2e-5);
}

Test(ops, half_precision_stays_near) {
  expect_like_reference(NULL, FLOAT16, 1e-2);
}

Test(ops, bfloat16_stays_near) {
  expect_like_reference(NULL, BFLOAT16, 4e-2);
}

Test(ops, bfloat16_rounds_to_the_nearest_and_to_even) {
  Engine *engine = test_engine();
  float values[] = {1 + 0x1p-8F, 1 + 0x3p-8F, 1 + 0x1.01p-8F, -0x1.FFFFFEp127F, INFINITY, NAN},
        rounded[] = {1, 1 + 0x1p-6F, 1 + 0x1p-7F, -INFINITY, INFINITY};
  float *found = keep(tensor_floats(to_dtype(tensor_from_host(engine, FLOAT32, SHAPE(6), values), BFLOAT16)));
  cr_expect_arr_eq(found, rounded, sizeof rounded);
  cr_expect(isnan(found[5]));
  engine_free(engine);
}

Test(ops, exp_is_right_to_the_ends_of_its_range) {
  Engine *engine = test_engine();
  float values[] = {-INFINITY, -1e30F, -200, -86, 0, 87.9F, 88.1F, 88.7F, 88.8F, 1e30F, INFINITY};
  float *found =
      keep(tensor_floats(exp_of(tensor_from_host(engine, FLOAT32, SHAPE(COUNT_OF(values)), values))));
  for (size_t i = 0; i < COUNT_OF(values); i++)
    cr_expect(found[i] == expf(values[i]) || fabsf(found[i] / expf(values[i]) - 1) < 1e-5, "%g: %g",
              values[i], found[i]);
  engine_free(engine);
}

Test(ops, dropout_keeps_the_mean_and_draws_anew) {
  Engine *engine = test_engine();
  Tensor *ones = tensor_uniform(engine, SHAPE(40000), 1, 1);
  float *first = keep(tensor_floats(dropout(ones, 0.2, true))),
        *second = keep(tensor_floats(dropout(ones, 0.2, true)));
  double sum = 0, dropped_twice = 0;
  for (int i = 0; i < 40000; i++) {
    sum += first[i];
    dropped_twice += first[i] == 0 && second[i] == 0;
  }
  cr_expect_float_eq(sum / 40000, 1, 0.01);
  cr_expect_float_eq(dropped_twice / 40000, 0.04, 0.005);
  expect_close(dropout(ones, 0.2, false), ones, 0, "dropout that is off");
  engine_free(engine);
}

Test(ops, autocast_multiplies_in_half_and_normalizes_in_full) {
  Engine *engine = test_engine();
  Tensor *x = tensor_normal(engine, SHAPE(8, 16)), *weight = tensor_normal(engine, SHAPE(16, 16)),
         *row = tensor_normal(engine, SHAPE(16)), *exact = layer_norm(linear(x, weight, row), row, row);
  engine->autocast_dtype = FLOAT16;
  Tensor *product = linear(x, weight, row);
  cr_expect_eq(product->dtype, FLOAT16);
  expect_close(layer_norm(product, row, row), exact, 1e-2, "the norm");
  engine_free(engine);
}
