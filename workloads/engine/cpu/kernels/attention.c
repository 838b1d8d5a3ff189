// Fused attention. Only one block of queries has its weights at a time, so they never leave the cache.
#include "workloads/engine/cpu/kernels/matrices.h"

enum { QUERY_BLOCK = 128 };

typedef struct {
  Backend *backend;
  const AttentionArgs *args;
  const Tensor *grad_out, *grad_query, *grad_key, *grad_value;
  int64_t queries, keys, features, blocks; // for each head
  float scale;
} Attention;

// A share's scratch memory. Copies with no gaps between their rows get oneDNN's fastest primitives.
typedef struct {
  float *query, *mixed, *key, *value, *scores, *weights;
} Room;

static int64_t room_floats(const Attention *task) {
  return 2 * (QUERY_BLOCK * task->features + task->keys * task->features + QUERY_BLOCK * task->keys);
}

static Room room_of(const Attention *task, Share share) {
  Room room = {.query = resources_of(task->backend, share)->scratch.data};
  room.mixed = room.query + QUERY_BLOCK * task->features;
  room.key = room.mixed + QUERY_BLOCK * task->features;
  room.value = room.key + task->keys * task->features;
  room.scores = room.value + task->keys * task->features;
  room.weights = room.scores + QUERY_BLOCK * task->keys;
  return room;
}

// Heads count through the batch.
static int64_t offset_of(const Tensor *tensor, int64_t head, int64_t position) {
  return head / size_of(tensor, 1) * stride_of(tensor, 0) + head % size_of(tensor, 1) * stride_of(tensor, 1) +
         position * stride_of(tensor, 2);
}

static Matrix head_at(const Tensor *tensor, int64_t head, int64_t position) {
  return matrix_at(tensor, offset_of(tensor, head, position));
}

static Matrix copy_rows(void *copy, const Tensor *tensor, int64_t head, int64_t first, int64_t count) {
  int64_t size = (int64_t)dtype_bytes(tensor->dtype), bytes = size_of(tensor, 3) * size;
  const char *rows = head_at(tensor, head, first).data;
  for (int64_t row = 0; row < count; row++)
    memcpy((char *)copy + row * bytes, rows + row * stride_of(tensor, 2) * size, (size_t)bytes);
  return (Matrix){copy, tensor->dtype, size_of(tensor, 3), 1};
}

static Matrix flipped(Matrix matrix) {
  return (Matrix){matrix.data, matrix.dtype, matrix.column_stride, matrix.row_stride};
}

// Writes the weights of a row, not yet divided by their sum, which it returns.
ALWAYS_INLINE float exponentiate(void *weights, Dtype dtype, const float *scores, int64_t count, float scale,
                                 float *log_sum) {
  float largest = row_maximum(scores, count), sum = 0;
  VECTORIZED_SUM(sum)
  for (int64_t i = 0; i < count; i++) {
    float weight = bounded_exp((scores[i] - largest) * scale);
    store_value(weights, dtype, i, weight);
    sum += weight;
  }
  *log_sum = largest * scale + logf(sum);
  return sum;
}

// The share counts blocks through all the heads.
static void attend(const void *context, Share share) {
  const Attention *task = context;
  const AttentionArgs *args = task->args;
  Multiplier *multiplier = resources_of(task->backend, share)->multiplier;
  int64_t keys = task->keys, features = task->features;
  Room room = room_of(task, share);
  Matrix key = {0}, value = {0}, weights = {room.weights, args->query->dtype, keys, 1};
  for (int64_t block = share.begin; block < share.end; block++) {
    int64_t head = block / task->blocks, first = block % task->blocks * QUERY_BLOCK,
            count = min_i64(QUERY_BLOCK, task->queries - first);
    if (first == 0 || block == share.begin) {
      key = copy_rows(room.key, args->key, head, 0, keys);
      value = copy_rows(room.value, args->value, head, 0, keys);
    }
    multiply(multiplier, &(Product){{room.scores, FLOAT32, keys, 1},
                                    copy_rows(room.query, args->query, head, first, count),
                                    flipped(key),
                                    count,
                                    keys,
                                    .inner = features});
    float sums[QUERY_BLOCK], *log_sums = floats(args->log_sums) + head * task->queries + first;
    for (int64_t i = 0; i < count; i++)
      sums[i] = weights.dtype == BFLOAT16
                    ? exponentiate((uint16_t *)room.weights + i * keys, BFLOAT16, room.scores + i * keys,
                                   keys, task->scale, &log_sums[i])
                    : exponentiate(room.weights + i * keys, FLOAT32, room.scores + i * keys, keys,
                                   task->scale, &log_sums[i]);
    multiply(multiplier,
             &(Product){{room.mixed, FLOAT32, features, 1}, weights, value, count, features, .inner = keys});
    for (int64_t i = 0; i < count; i++) {
      int64_t offset = offset_of(args->out, head, first + i);
      float *mixed = room.mixed + i * features, *out = room_for_run(args->out, offset, 1, mixed),
            inverse = 1 / sums[i];
      VECTORIZED
      for (int64_t j = 0; j < features; j++)
        out[j] = mixed[j] * inverse;
      store_run(args->out, offset, 1, features, out);
    }
  }
}

// The share counts heads.
static void attend_backward(const void *context, Share share) {
  const Attention *task = context;
  const AttentionArgs *args = task->args;
  Multiplier *multiplier = resources_of(task->backend, share)->multiplier;
  int64_t keys = task->keys, features = task->features;
  Room room = room_of(task, share);
  float *weight = room.weights, *slope = room.scores, scale = task->scale;
  Matrix weights = {weight, FLOAT32, keys, 1}, slopes = {slope, FLOAT32, keys, 1};
  for (int64_t head = share.begin; head < share.end; head++) {
    Matrix key = copy_rows(room.key, args->key, head, 0, keys),
           value = copy_rows(room.value, args->value, head, 0, keys);
    for (int64_t first = 0; first < task->queries; first += QUERY_BLOCK) {
      int64_t count = min_i64(QUERY_BLOCK, task->queries - first);
      Matrix query = copy_rows(room.query, args->query, head, first, count),
             grad = copy_rows(room.mixed, task->grad_out, head, first, count);
      multiply(multiplier, &(Product){weights, query, flipped(key), count, keys, .inner = features});
      multiply(multiplier, &(Product){slopes, grad, flipped(value), count, keys, .inner = features});
      for (int64_t i = 0; i < count; i++) {
        float log_sum = floats(args->log_sums)[head * task->queries + first + i];
        float mean_slope = dot(room.mixed + i * features, head_at(args->out, head, first + i).data, features);
        VECTORIZED
        for (int64_t j = i * keys; j < (i + 1) * keys; j++) {
          weight[j] = bounded_exp(weight[j] * scale - log_sum);
          slope[j] = weight[j] * (slope[j] - mean_slope) * scale;
        }
      }
      multiply(multiplier, &(Product){head_at(task->grad_query, head, first), slopes, key, count, features,
                                      .inner = keys});
      multiply(multiplier, &(Product){head_at(task->grad_key, head, 0), flipped(slopes), query, keys,
                                      features, count, .accumulates = first > 0});
      multiply(multiplier, &(Product){head_at(task->grad_value, head, 0), flipped(weights), grad, keys,
                                      features, count, .accumulates = first > 0});
    }
  }
}

static void share_heads(Attention task) {
  const Tensor *query = task.args->query;
  task.queries = size_of(query, 2);
  task.keys = size_of(task.args->key, 2);
  task.features = size_of(query, 3);
  task.blocks = divide_up(task.queries, QUERY_BLOCK);
  task.scale = 1 / sqrtf((float)task.features);
  int64_t work = element_count(query) * task.keys / 4, heads = size_of(query, 0) * size_of(query, 1);
  cpu_reserve_scratch(task.backend, min_i64(threads_for(task.backend, work), heads * task.blocks),
                      room_floats(&task));
  if (task.grad_out)
    share_out(task.backend, work, heads, attend_backward, &task);
  else
    share_out(task.backend, work, heads * task.blocks, attend, &task);
}

static void attention(Backend *backend, const AttentionArgs *args) {
  share_heads((Attention){.backend = backend, .args = args});
}

static void attention_backward(Backend *backend, const AttentionArgs *forward, const Tensor *grad_out,
                               Tensor *grad_query, Tensor *grad_key, Tensor *grad_value) {
  share_heads((Attention){backend, forward, grad_out, grad_query, grad_key, .grad_value = grad_value});
}

void FOR_THIS_SET(add_attention)(Backend *backend) {
  backend->attention = attention;
  backend->attention_backward = attention_backward;
}
