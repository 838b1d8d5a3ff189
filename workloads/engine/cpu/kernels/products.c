// Matrix products. Each thread takes some of the rows or, if there are few, some of the inner axis.
#include "workloads/engine/cpu/kernels/matrices.h"
#include "workloads/engine/cpu/shared_sum.h"
#include "workloads/engine/engine.h"

enum { PRODUCTS_IN_AN_OPERATION = 12 };

typedef struct {
  Backend *backend;
  const Tensor *out, *a, *b;
  Product whole;
} Products;

// The share counts rows through all the matrices of a batch.
static void multiply_rows(const void *context, Share share) {
  const Products *task = context;
  const Tensor *a = task->a, *b = task->b;
  int64_t rows = task->whole.rows, is_batch = a->shape.rank == 3;
  Product part = task->whole;
  for (int64_t row = share.begin; row < share.end; row += part.rows) {
    int64_t matrix = row / rows, first = row % rows;
    part.rows = min_i64(rows - first, share.end - row);
    part.out = matrix_at(task->out, row * part.columns);
    part.a = matrix_at(a, is_batch * matrix * stride_of(a, 0) + first * stride_of(a, -2));
    part.b = matrix_at(b, is_batch * matrix * stride_of(b, 0));
    multiply(resources_of(task->backend, share)->multiplier, &part);
  }
}

static void multiply_slice(const void *context, Share share, float *sums) {
  const Products *task = context;
  Product part = task->whole;
  part.inner = share.end - share.begin;
  part.out.data = sums;
  part.a = matrix_at(task->a, share.begin * stride_of(task->a, 1));
  part.b = matrix_at(task->b, share.begin * stride_of(task->b, 0));
  multiply(resources_of(task->backend, share)->multiplier, &part);
}

static bool is_long_sum(const Products *task) {
  enum { MUCH_LONGER = 8 };
  const Product *whole = &task->whole;
  return task->out->shape.rank == 2 && task->out->dtype == FLOAT32 && !whole->bias && !whole->relu &&
         !whole->packed && whole->inner >= MUCH_LONGER * max_i64(whole->rows, whole->columns);
}

// A frozen block is a weight, which only its linear layer multiplies by.
static void use_packed(Backend *backend, const Tensor *weight, Product *product) {
  Multiplier *multiplier = resources_of(backend, (Share){0})->multiplier;
  Block *block = weight->block;
  bool is_new = !block->packed;
  if (is_new)
    block->packed = allocator_take(&weight->engine->allocator, multiplier_packed_bytes(multiplier, product));
  product->packed = block->packed->data;
  if (is_new)
    multiplier_pack(multiplier, product);
}

static void matmul(Backend *backend, Tensor *out, const Tensor *a, const Tensor *b, const Tensor *bias,
                   bool relu) {
  Products task = {backend,
                   out,
                   a,
                   b,
                   {matrix_at(out, 0), matrix_at(a, 0), matrix_at(b, 0), size_of(a, -2), size_of(b, -1),
                    size_of(a, -1), bias ? bias->data : NULL, .relu = relu}};
  if (b->block->is_frozen && b->shape.rank == 2 && stride_of(b, 0) == 1 && is_contiguous(a))
    use_packed(backend, b, &task.whole);
  // A thin product takes as long as a pass over its largest matrix.
  int64_t work = max_i64(element_count(out) * size_of(a, -1) / PRODUCTS_IN_AN_OPERATION,
                         2 * max_i64(element_count(out), max_i64(element_count(a), element_count(b))));
  if (is_long_sum(&task))
    share_sum(backend, work, task.whole.inner, multiply_slice, &task, out);
  else
    share_out(backend, work, element_count(out) / size_of(out, -1), multiply_rows, &task);
}

void FOR_THIS_SET(add_products)(Backend *backend) {
  backend->matmul = matmul;
}
