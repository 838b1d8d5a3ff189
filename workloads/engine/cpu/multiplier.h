// Matrix products on one thread, by oneDNN's matmul primitives. Sums are in fp32.
#pragma once

#include "workloads/engine/dtype.h"

#include <stdbool.h>
#include <stdint.h>

// One of its strides is 1. They count elements.
typedef struct {
  void *data;
  Dtype dtype;
  int64_t row_stride, column_stride;
} Matrix;

// out = a b + bias, then ReLU if asked. `a`, `b` and `bias` have one dtype; `out` has that or FLOAT32.
typedef struct {
  Matrix out, a, b;
  int64_t rows, columns, inner;
  void *bias;   // NULL, or one row
  void *packed; // NULL, or `b` as multiplier_pack left it; `a` must then be contiguous
  bool relu;
  bool accumulates; // adds to what `out` holds
} Product;

// Keeps a primitive for each shape that it has met. Any thread may use it, but one at a time.
typedef struct Multiplier Multiplier;

Multiplier *multiplier_new(void);
void multiplier_free(Multiplier *multiplier);
void multiply(Multiplier *multiplier, const Product *product);

// A `b` that serves many products is best rearranged once, as the primitives read it. The rows may differ.
size_t multiplier_packed_bytes(Multiplier *multiplier, const Product *product);
void multiplier_pack(Multiplier *multiplier, const Product *product);

// Whether the processor has instructions for products in bf16.
bool multiplier_has_bfloat16(void);
