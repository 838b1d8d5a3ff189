// Products of seeded random shapes, layouts and dtypes, against sums worked out here in double precision.
#include "tests/engine/fixture.h"

#include <math.h>

static int64_t random_size(Engine *engine) {
  static const int64_t LARGEST[] = {1, 4, 40, 150};
  return 1 + (int64_t)(engine_random(engine) % (uint64_t)LARGEST[engine_random(engine) % COUNT_OF(LARGEST)]);
}

// Row-major or column-major, with or without gaps. Its values are ones that every dtype holds exactly.
static Tensor *random_matrix(Engine *engine, int64_t rows, int64_t columns, Dtype dtype) {
  bool is_flipped = engine_random(engine) % 2;
  Shape shape = SHAPE(is_flipped ? columns : rows, 1 + (int64_t)(engine_random(engine) % 2),
                      is_flipped ? rows : columns);
  Tensor *whole = to_dtype(to_dtype(tensor_uniform(engine, shape, -8, 8), INT32), dtype),
         *matrix = select_at(whole, 1, -1);
  return is_flipped ? transposed(matrix) : matrix;
}

static Tensor *plain_linear(Tensor *x, Tensor *weight, Tensor *bias, bool has_relu) {
  int64_t rows = size_of(x, 0), inner = size_of(x, 1), columns = size_of(weight, 0);
  float *a = keep(tensor_floats(x)), *b = keep(tensor_floats(weight)),
        *shifts = bias ? keep(tensor_floats(bias)) : NULL,
        *out = keep(NEW_ARRAY(float, (size_t)(rows * columns)));
  for (int64_t i = 0; i < rows * columns; i++) {
    double sum = shifts ? shifts[i % columns] : 0;
    for (int64_t k = 0; k < inner; k++)
      sum += a[i / columns * inner + k] * b[i % columns * inner + k];
    out[i] = (float)(has_relu ? fmax(sum, 0) : sum);
  }
  return tensor_from_host(x->engine, FLOAT32, SHAPE(rows, columns), out);
}

// With `autocasts`, the weight is a parameter, and serves inputs of several heights once it is packed.
static void expect_exact_products(Dtype dtype, bool autocasts) {
  Engine *engine = test_engine();
  engine->grad_is_enabled = false;
  engine->autocast_dtype = autocasts ? dtype : FLOAT32;
  for (int round = 0; round < 40; round++) {
    size_t mark = temporaries_begin(engine);
    int64_t inner = random_size(engine), columns = random_size(engine);
    Dtype stored = autocasts ? FLOAT32 : dtype;
    Tensor *weight = random_matrix(engine, columns, inner, stored),
           *bias = round % 3 ? select_at(random_matrix(engine, 1, columns, stored), 0, 0) : NULL;
    weight->is_parameter = autocasts;
    for (int use = 0; use < 3; use++) {
      Tensor *x = random_matrix(engine, random_size(engine), inner, stored);
      Tensor *y = CALL(*(round % 2 ? &OP_LINEAR_RELU : &OP_LINEAR), TENSOR(x), TENSOR(weight), TENSOR(bias));
      expect_close(y, to_dtype(plain_linear(x, weight, bias, round % 2), dtype), 0,
                   text_of("%s by %s", shape_text(x->shape), shape_text(weight->shape)));
    }
    temporaries_end(engine, mark, NULL, 0);
  }
  engine_free(engine);
}

Test(products, are_exact_in_fp32) {
  expect_exact_products(FLOAT32, false);
}

Test(products, long_sums_are_exact_when_threads_share_them) {
  enum { TERMS = 9001 };
  Engine *engine = test_engine();
  for (int round = 0; round < 4; round++) {
    Tensor *x = random_matrix(engine, 11, TERMS, FLOAT32),
           *weight = random_matrix(engine, 1 + round, TERMS, FLOAT32);
    expect_close(linear(x, weight, NULL), plain_linear(x, weight, NULL, false), 0, "the product");
    Tensor *ones = full_like(tensor_new(engine, FLOAT32, SHAPE(1, TERMS)), 1);
    expect_close(sum_to_shape(transposed(x), SHAPE(1, 11)), plain_linear(ones, x, NULL, false), 0, "the sum");
  }
  engine_free(engine);
}

Test(products, round_only_their_results_in_bf16) {
  expect_exact_products(BFLOAT16, false);
}

Test(products, round_only_their_results_with_packed_weights) {
  expect_exact_products(BFLOAT16, true);
}

Test(products, a_weight_that_changes_is_cast_and_packed_anew) {
  Engine *engine = test_engine();
  engine->grad_is_enabled = false;
  engine->autocast_dtype = BFLOAT16;
  Tensor *x = tensor_from_host(engine, FLOAT32, SHAPE(2, 2), (float[]){1, 0, 0, 1}), *weight = new_like(x);
  weight->is_parameter = true;
  for (int value = 1; value < 4; value++) {
    tensor_write(weight, (float[]){(float)value, 2, 3, 4});
    expect_close(linear(x, weight, NULL), transposed(weight), 0, "the product");
  }
  engine_free(engine);
}
