#include "workloads/engine/tensor.h"

#include "workloads/engine/engine.h"

#include <stdio.h>

bool shapes_equal(Shape a, Shape b) {
  return a.rank == b.rank && memcmp(a.sizes, b.sizes, (size_t)a.rank * sizeof *a.sizes) == 0;
}

bool is_contiguous(const Tensor *tensor) {
  int64_t stride = 1;
  for (int axis = tensor->shape.rank; axis-- > 0; stride *= size_of(tensor, axis))
    if (size_of(tensor, axis) != 1 && stride_of(tensor, axis) != stride)
      return false;
  return true;
}

const char *shape_text(Shape shape) {
  static _Thread_local char texts[4][MAX_RANK * 22 + 3];
  static _Thread_local unsigned turn;
  char *text = texts[turn++ % COUNT_OF(texts)], *end = stpcpy(text, "[");
  for (int axis = 0; axis < shape.rank; axis++)
    end += sprintf(end, "%s%jd", axis ? ", " : "", (intmax_t)shape.sizes[axis]);
  stpcpy(end, "]");
  return text;
}

static Tensor *new_temporary(Engine *engine, Dtype dtype, Shape shape, Block *block) {
  Tensor *tensor = engine->spare_tensors.count ? engine->spare_tensors.items[--engine->spare_tensors.count]
                                               : NEW_ARRAY(Tensor, 1);
  *tensor = (Tensor){
      .data = block->data, .dtype = dtype, .shape = shape, .engine = engine, .block = block, .references = 1};
  vec_push(&engine->temporaries, tensor);
  return tensor;
}

void tensor_set_contiguous_strides(Tensor *tensor) {
  int64_t stride = 1;
  for (int axis = tensor->shape.rank; axis-- > 0; stride *= size_of(tensor, axis))
    tensor->strides[axis] = stride;
}

Tensor *tensor_new(Engine *engine, Dtype dtype, Shape shape) {
  const int64_t MOST_BYTES = (int64_t)1 << 50;
  int64_t bytes = (int64_t)dtype_bytes(dtype);
  for (int axis = 0; axis < shape.rank; axis++)
    if (shape.sizes[axis] < 1 || __builtin_mul_overflow(bytes, shape.sizes[axis], &bytes) ||
        bytes > MOST_BYTES)
      engine_fail(shape.sizes[axis] < 1 ? "a tensor of shape %s would be empty"
                                        : "a tensor of shape %s does not fit in memory",
                  shape_text(shape));
  Tensor *tensor = new_temporary(engine, dtype, shape, allocator_take(&engine->allocator, (size_t)bytes));
  tensor_set_contiguous_strides(tensor);
  return tensor;
}

Tensor *tensor_alias(const Tensor *tensor) {
  Tensor *alias = new_temporary(tensor->engine, tensor->dtype, tensor->shape, tensor->block);
  alias->data = tensor->data;
  memcpy(alias->strides, tensor->strides, sizeof alias->strides);
  alias->block->references++;
  return alias;
}

Tensor *tensor_retain(Tensor *tensor) {
  if (tensor)
    tensor->references++;
  return tensor;
}

void tensor_release(Tensor *tensor) {
  if (!tensor || --tensor->references > 0)
    return;
  tensor_release(tensor->grad);
  tensor_release(tensor->narrow_copy);
  allocator_release(&tensor->engine->allocator, tensor->block);
  vec_push(&tensor->engine->spare_tensors, tensor);
}

void tensor_assign(Tensor **slot, Tensor *tensor) {
  tensor_retain(tensor);
  tensor_release(*slot);
  *slot = tensor;
}

size_t temporaries_begin(Engine *engine) {
  return engine->temporaries.count;
}

void temporaries_end(Engine *engine, size_t mark, Tensor *const *results, size_t result_count) {
  for (size_t i = 0; i < result_count; i++)
    tensor_retain(results[i]);
  while (engine->temporaries.count > mark)
    tensor_release(engine->temporaries.items[--engine->temporaries.count]);
  for (size_t i = 0; i < result_count; i++)
    if (results[i])
      vec_push(&engine->temporaries, results[i]);
}
