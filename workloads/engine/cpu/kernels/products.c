// Matrix products and attention, on oneDNN's sgemm. It shares a large product among threads by itself, and
// keeps to one thread when it is called from a parallel region.
#include "workloads/engine/cpu/kernels/kernels.h"

enum { QUERY_BLOCK = 128, PRODUCTS_IN_AN_OPERATION = 12 };

typedef struct {
  Tensor *out;
  const Tensor *a, *b, *bias;
  bool relu;
} Product;

static Matrix matrix_at(const Tensor *tensor, int64_t offset) {
  return (Matrix){floats(tensor) + offset, stride_of(tensor, -2), stride_of(tensor, -1)};
}

static Matrix flipped(Matrix matrix) {
  return (Matrix){matrix.data, matrix.column_stride, matrix.row_stride};
}

static void finish_rows(const void *context, Share share) {
  const Product *product = context;
  int64_t columns = size_of(product->out, -1);
  const float *bias = product->bias ? floats(product->bias) : NULL;
  float floor = product->relu ? 0 : -INFINITY;
  for (float *row = floats(product->out) + share.begin * columns,
             *end = floats(product->out) + share.end * columns;
       row < end; row += columns) {
    for (int64_t i = 0; i < columns; i++) {
      float value = row[i] + (bias ? bias[i] : 0);
      row[i] = value < floor ? floor : value;
    }
  }
}

// The share counts rows through all the matrices of a batch.
static void multiply_rows(const void *context, Share share) {
  const Product *product = context;
  const Tensor *a = product->a, *b = product->b;
  int64_t rows = size_of(a, -2), columns = size_of(b, -1), is_batch = a->shape.rank == 3;
  for (int64_t row = share.begin, count; row < share.end; row += count) {
    int64_t matrix = row / rows, first = row % rows;
    count = min_i64(rows - first, share.end - row);
    multiply(floats(product->out) + row * columns, columns,
             matrix_at(a, is_batch * matrix * stride_of(a, 0) + first * stride_of(a, -2)),
             matrix_at(b, is_batch * matrix * stride_of(b, 0)), count, columns, size_of(a, -1), 1, 0);
  }
}

static void matmul(Backend *backend, Tensor *out, const Tensor *a, const Tensor *b, const Tensor *bias,
                   bool relu) {
  Product product = {out, a, b, bias, relu};
  int64_t rows = element_count(out) / size_of(out, -1);
  int threads = threads_for(backend, element_count(out) * size_of(a, -1) / PRODUCTS_IN_AN_OPERATION);
  omp_set_num_threads(threads); // oneDNN would wake them all for the smallest product
  share_out(a->shape.rank == 3 ? threads : 1, rows, multiply_rows, &product);
  if (bias || relu)
    share_out(threads_for(backend, element_count(out) * 2), rows, finish_rows, &product);
}

typedef struct {
  const AttentionArgs *args;
  const Tensor *grad_out;
  Tensor *grad_query, *grad_key, *grad_value;
  float *scratch;
} Attention;

// From a position of one head, where heads count through the batch.
static Matrix head_at(const Tensor *tensor, int64_t head, int64_t position) {
  return matrix_at(tensor, head / size_of(tensor, 1) * stride_of(tensor, 0) +
                               head % size_of(tensor, 1) * stride_of(tensor, 1) +
                               position * stride_of(tensor, 2));
}

static void multiply_into(Matrix c, Matrix a, Matrix b, int64_t rows, int64_t columns, int64_t inner,
                          float alpha, float beta) {
  multiply((float *)c.data, c.row_stride, a, b, rows, columns, inner, alpha, beta);
}

// Only one block of queries has its weights at a time.
static void attend(const void *context, Share share) {
  const Attention *task = context;
  const AttentionArgs *args = task->args;
  int64_t queries = size_of(args->query, 2), keys = size_of(args->key, 2), features = size_of(args->query, 3);
  float *weights = task->scratch + share.thread * QUERY_BLOCK * keys;
  for (int64_t head = share.begin; head < share.end; head++) {
    for (int64_t first = 0; first < queries; first += QUERY_BLOCK) {
      int64_t count = min_i64(QUERY_BLOCK, queries - first);
      multiply(weights, keys, head_at(args->query, head, first), flipped(head_at(args->key, head, 0)), count,
               keys, features, 1 / sqrtf((float)features), 0);
      for (int64_t i = 0; i < count; i++)
        floats(args->log_sums)[head * queries + first + i] =
            softmax_row(weights + i * keys, weights + i * keys, keys);
      multiply_into(head_at(args->out, head, first), (Matrix){weights, keys, 1},
                    head_at(args->value, head, 0), count, features, keys, 1, 0);
    }
  }
}

static void attend_backward(const void *context, Share share) {
  const Attention *task = context;
  const AttentionArgs *args = task->args;
  int64_t queries = size_of(args->query, 2), keys = size_of(args->key, 2), features = size_of(args->query, 3);
  float scale = 1 / sqrtf((float)features), *weights = task->scratch + 2 * share.thread * QUERY_BLOCK * keys,
        *slopes = weights + QUERY_BLOCK * keys;
  for (int64_t head = share.begin; head < share.end; head++) {
    for (int64_t first = 0; first < queries; first += QUERY_BLOCK) {
      int64_t count = min_i64(QUERY_BLOCK, queries - first);
      Matrix query = head_at(args->query, head, first), key = head_at(args->key, head, 0),
             grad = head_at(task->grad_out, head, first);
      multiply(weights, keys, query, flipped(key), count, keys, features, scale, 0);
      multiply(slopes, keys, grad, flipped(head_at(args->value, head, 0)), count, keys, features, 1, 0);
      for (int64_t i = 0; i < count; i++) {
        float log_sum = floats(args->log_sums)[head * queries + first + i];
        float mean_slope =
            dot(grad.data + i * grad.row_stride, head_at(args->out, head, first + i).data, features);
        VECTORIZED
        for (int64_t j = i * keys; j < (i + 1) * keys; j++) {
          weights[j] = fast_exp(weights[j] - log_sum);
          slopes[j] = weights[j] * (slopes[j] - mean_slope);
        }
      }
      float beta = first > 0;
      multiply_into(head_at(task->grad_query, head, first), (Matrix){slopes, keys, 1}, key, count, features,
                    keys, scale, 0);
      multiply_into(head_at(task->grad_key, head, 0), (Matrix){slopes, 1, keys}, query, keys, features, count,
                    scale, beta);
      multiply_into(head_at(task->grad_value, head, 0), (Matrix){weights, 1, keys}, grad, keys, features,
                    count, 1, beta);
    }
  }
}

static void share_heads(Backend *backend, Attention task, void (*run)(const void *context, Share share)) {
  const Tensor *query = task.args->query;
  int64_t keys = size_of(task.args->key, 2);
  int threads = threads_for(backend, element_count(query) * keys / 4);
  omp_set_num_threads(threads);
  task.scratch = cpu_scratch(backend, 2 * threads * QUERY_BLOCK * keys);
  share_out(threads, size_of(query, 0) * size_of(query, 1), run, &task);
}

static void attention(Backend *backend, const AttentionArgs *args) {
  share_heads(backend, (Attention){.args = args}, attend);
}

static void attention_backward(Backend *backend, const AttentionArgs *forward, const Tensor *grad_out,
                               Tensor *grad_query, Tensor *grad_key, Tensor *grad_value) {
  share_heads(backend, (Attention){forward, grad_out, grad_query, grad_key, grad_value, NULL},
              attend_backward);
}

void FOR_THIS_SET(add_products)(Backend *backend) {
  backend->matmul = matmul;
  backend->attention = attention;
  backend->attention_backward = attention_backward;
}
