// Strided tensors.
//
// A new tensor is a temporary of its engine: it lasts until the innermost `temporaries_end`, which each op
// and each module call makes. Retain one to keep it longer.
#pragma once

#include "base/text.h"
#include "workloads/engine/dtype.h"

typedef struct {
  int rank;
  int64_t sizes[MAX_RANK];
} Shape;

#define SHAPE(...) ((Shape){(int)COUNT_OF(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})

typedef struct Engine Engine;

typedef struct Tensor {
  void *data; // the first element, in the back end's memory
  Dtype dtype;
  Shape shape;
  int64_t strides[MAX_RANK]; // in elements

  Engine *engine;
  struct Block *block;
  int references;
  bool requires_grad, is_parameter;
  struct Tensor *grad;
  struct Tensor *narrow_copy; // autocast's, of a parameter that is not being trained
} Tensor;

// Negative axes count from the end, here and below.
static inline int64_t size_of(const Tensor *tensor, int axis) {
  return tensor->shape.sizes[axis < 0 ? axis + tensor->shape.rank : axis];
}

static inline int64_t stride_of(const Tensor *tensor, int axis) {
  return tensor->strides[axis < 0 ? axis + tensor->shape.rank : axis];
}

// Of the last two axes, with or without gaps.
static inline bool is_row_major(const Tensor *matrix) {
  return stride_of(matrix, -1) == 1 && stride_of(matrix, -2) >= size_of(matrix, -1);
}

static inline bool is_column_major(const Tensor *matrix) {
  return stride_of(matrix, -2) == 1 && stride_of(matrix, -1) >= size_of(matrix, -2);
}

static inline int64_t shape_elements(Shape shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape.rank; axis++)
    count *= shape.sizes[axis];
  return count;
}

static inline int64_t element_count(const Tensor *tensor) {
  return shape_elements(tensor->shape);
}

bool shapes_equal(Shape a, Shape b);
bool is_contiguous(const Tensor *tensor);
// Such as "[4, 512]". The text lasts until the fourth call after this one.
const char *shape_text(Shape shape);

// Contiguous, with its contents unset.
Tensor *tensor_new(Engine *engine, Dtype dtype, Shape shape);
// Another tensor on the same memory, for the caller to reshape.
Tensor *tensor_alias(const Tensor *tensor);
void tensor_set_contiguous_strides(Tensor *tensor);

// Both accept NULL.
Tensor *tensor_retain(Tensor *tensor);
void tensor_release(Tensor *tensor);
// Retains `tensor` in `*slot`, and releases what was there.
void tensor_assign(Tensor **slot, Tensor *tensor);

size_t temporaries_begin(Engine *engine);
// Releases the temporaries made since `mark`. The results, which may be NULL, become temporaries of the
// caller.
void temporaries_end(Engine *engine, size_t mark, Tensor *const *results, size_t result_count);
