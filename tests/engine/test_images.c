// Convolution and pooling of seeded random sizes, against their definitions worked out here.
#include "tests/engine/fixture.h"

#include <math.h>

static int64_t random_from(Engine *engine, int64_t least, int64_t most) {
  return least + (int64_t)(engine_random(engine) % (uint64_t)(most - least + 1));
}

static Tensor *random_input(Engine *engine, Shape shape) {
  Tensor *tensor = tensor_uniform(engine, shape, -1, 1);
  tensor->requires_grad = true;
  return tensor;
}

// Runs the backward pass, and returns the gradient that it gave `y`.
static float *random_backward(Tensor *y) {
  Tensor *grad = tensor_uniform(y->engine, y->shape, -1, 1);
  backward(matmul(reshape(y, SHAPE(1, -1)), reshape(grad, SHAPE(-1, 1))));
  return keep(tensor_floats(grad));
}

typedef struct {
  float *values;
  double *sums;
} Plain;

static Plain plain_of(Tensor *tensor) {
  return (Plain){keep(tensor_floats(tensor)), keep(NEW_ZEROED(double, (size_t)element_count(tensor)))};
}

static void expect_sums(Tensor *actual, Plain plain, const char *what) {
  for (int64_t i = 0; i < element_count(actual); i++)
    plain.values[i] = (float)plain.sums[i];
  expect_close(actual, tensor_from_host(actual->engine, FLOAT32, actual->shape, plain.values), 1e-5, what);
}

static void check_convolution(Engine *engine, Shape images, Shape filters, int64_t stride_across) {
  int64_t channels = images.sizes[1], height = images.sizes[2], width = images.sizes[3],
          outputs = filters.sizes[0], taps_down = filters.sizes[2], taps_across = filters.sizes[3],
          stride[] = {random_from(engine, 1, 2), stride_across},
          padding[] = {random_from(engine, 0, 1), random_from(engine, 0, 2)};
  Tensor *x = random_input(engine, images), *weight = random_input(engine, filters);
  Tensor *bias = random_input(engine, SHAPE(outputs));
  Tensor *y = CALL(OP_CONV2D, TENSOR(x), TENSOR(weight), TENSOR(bias), INTEGERS(SHAPE(stride[0], stride[1])),
                   INTEGERS(SHAPE(padding[0], padding[1])), INTEGERS(SHAPE(1, 1)), INTEGER(1));
  Plain out = plain_of(y), in = plain_of(x), taps = plain_of(weight), shifts = plain_of(bias);
  const float *grad = random_backward(y);
  int64_t terms = element_count(weight) / outputs;
  for (int64_t i = 0; i < element_count(y); i++) {
    int64_t plane = i / stride_of(y, 1), output = plane % outputs;
    out.sums[i] = shifts.values[output];
    shifts.sums[output] += grad[i];
    for (int64_t term = 0; term < terms; term++) {
      int64_t row =
                  i / size_of(y, 3) % size_of(y, 2) * stride[0] - padding[0] + term / taps_across % taps_down,
              column = i % size_of(y, 3) * stride[1] - padding[1] + term % taps_across;
      if (row < 0 || row >= height || column < 0 || column >= width)
        continue;
      int64_t pixel = ((plane / outputs * channels + term / stride_of(weight, 1)) * height + row) * width +
                      column,
              tap = output * terms + term;
      out.sums[i] += (double)in.values[pixel] * taps.values[tap];
      in.sums[pixel] += (double)grad[i] * taps.values[tap];
      taps.sums[tap] += (double)grad[i] * in.values[pixel];
    }
  }
  const char *sizes = text_of("%s by %s", shape_text(x->shape), shape_text(weight->shape));
  expect_sums(y, out, sizes);
  expect_sums(x->grad, in, text_of("%s: the input's gradient", sizes));
  expect_sums(weight->grad, taps, text_of("%s: the weight's gradient", sizes));
  expect_sums(bias->grad, shifts, text_of("%s: the bias's gradient", sizes));
}

static void check_small_convolution(Engine *engine) {
  int64_t channels = random_from(engine, 1, 7);
  check_convolution(
      engine,
      SHAPE(random_from(engine, 1, 35), channels, random_from(engine, 3, 6), random_from(engine, 6, 13)),
      SHAPE(random_from(engine, 1, 9), channels, random_from(engine, 1, 3), random_from(engine, 1, 6)),
      random_from(engine, 1, 2));
}

// Most of these are large enough for Winograd's transforms.
static void check_large_convolution(Engine *engine) {
  int64_t channels = random_from(engine, 8, 11);
  check_convolution(
      engine,
      SHAPE(random_from(engine, 1, 18), channels, random_from(engine, 7, 8), random_from(engine, 14, 19)),
      SHAPE(random_from(engine, 13, 18), channels, random_from(engine, 4, 5), random_from(engine, 4, 5)), 1);
}

// The values are few, so that windows have ties, and one of them is NaN.
static void check_pooling(Engine *engine) {
  int64_t window = 2 + random_from(engine, 0, 3) / 3, is_ragged = random_from(engine, 0, 2) / 2,
          height = window * random_from(engine, 1, 3) + is_ragged * random_from(engine, 0, 1),
          width = window * random_from(engine, 1, 20) + is_ragged * random_from(engine, 0, 1);
  Tensor *x = random_input(engine, SHAPE(random_from(engine, 1, 60), 5, height, width));
  float *values = keep(tensor_floats(x));
  for (int64_t i = 0; i < element_count(x); i++)
    values[i] = values[i] > 0.9F ? NAN : roundf(2 * values[i]);
  tensor_write(x, values);
  Tensor *y = max_pool2d(x, window);
  const float *found = keep(tensor_floats(y)), *grad = random_backward(y);
  Plain in = plain_of(x);
  int64_t misses = 0;
  for (int64_t i = 0; i < element_count(y); i++) {
    int64_t corner = i / stride_of(y, 1) * height * width +
                     (i / size_of(y, 3) % size_of(y, 2) * width + i % size_of(y, 3)) * window,
            best = corner;
    for (int64_t cell = 0; cell < window * window; cell++) {
      int64_t at = corner + cell / window * width + cell % window;
      best = values[at] > values[best] || isnan(values[at]) ? at : best;
    }
    misses += isnan(values[best]) ? !isnan(found[i]) : found[i] != values[best];
    in.sums[best] = grad[i];
  }
  cr_expect_eq(misses, 0, "%s", shape_text(x->shape));
  expect_sums(x->grad, in, shape_text(x->shape));
}

static void check_with_each_vector_set(void (*check)(Engine *engine), int rounds) {
  static const char *const SETS[] = {"avx512", "avx2", "portable"};
  bool is_on_gpu = getenv("TRACEBENCH_TEST_DEVICE");
  for (size_t set = 0; set < (is_on_gpu ? 1 : COUNT_OF(SETS)); set++) {
    setenv("TRACEBENCH_VECTOR", SETS[set], 1);
    Engine *engine = test_engine();
    for (int round = 0; round < (is_on_gpu ? rounds / 10 : rounds); round++) {
      size_t mark = temporaries_begin(engine);
      check(engine);
      temporaries_end(engine, mark, NULL, 0);
    }
    engine_free(engine);
  }
}

Test(images, convolution_and_its_gradients_follow_the_definition) {
  check_with_each_vector_set(check_small_convolution, 30);
  check_with_each_vector_set(check_large_convolution, 12);
}

Test(images, pooling_takes_the_first_maximum_or_the_last_nan) {
  check_with_each_vector_set(check_pooling, 40);
}

Test(images, relu_passes_a_nan_and_its_gradient) {
  Engine *engine = test_engine();
  Tensor *x = random_input(engine, SHAPE(3));
  tensor_write(x, (float[]){NAN, -1, 0});
  Tensor *y = relu(x);
  const float *grad = random_backward(y);
  cr_expect(isnan(*(float *)keep(tensor_floats(y))));
  expect_close(x->grad, tensor_from_host(engine, FLOAT32, SHAPE(3), (float[]){grad[0], 0, 0}), 0,
               "the gradient");
  engine_free(engine);
}
