// Sums, softmax and layer norm.
#include "workloads/engine/cpu/kernels/values.h"
#include "workloads/engine/cpu/shared_sum.h"

typedef struct {
  float *out;
  const float *in, *other;
  int64_t length, inner;
} Rowwise;

static void sum_slabs(const void *context, Share share) {
  const Rowwise task = *(const Rowwise *)context;
  for (int64_t slab = share.begin; slab < share.end; slab++) {
    const float *restrict in = task.in + slab * task.length * task.inner;
    float *restrict out = task.out + slab * task.inner, total = 0;
    if (task.inner == 1) {
      VECTORIZED_SUM(total)
      for (int64_t i = 0; i < task.length; i++)
        total += in[i];
      *out = total;
      continue;
    }
    // Whole vectors of columns stay in registers; the last may reach into the next row, or the block's slack.
    for (int64_t first = 0; first < task.inner; first += 2 * LANES) {
      float totals[2 * LANES] = {0};
      for (int64_t row = 0; row < task.length; row++)
        for (int i = 0; i < 2 * LANES; i++)
          totals[i] += in[row * task.inner + first + i];
      memcpy(out + first, totals, (size_t)min_i64(2 * LANES, task.inner - first) * sizeof *totals);
    }
  }
}

static void sum_some_rows(const void *context, Share share, float *sums) {
  const Rowwise *whole = context;
  Rowwise part = {sums, whole->in + share.begin * whole->inner, NULL, share.end - share.begin, whole->inner};
  sum_slabs(&part, (Share){0, 1, share.number});
}

static void sum(Backend *backend, Tensor *out, const Tensor *in, int64_t outer, int64_t length,
                int64_t inner) {
  Rowwise task = {floats(out), floats(in), NULL, length, inner};
  if (outer == 1)
    share_sum(backend, 2 * element_count(in), length, sum_some_rows, &task, out);
  else
    share_out(backend, 2 * element_count(in), outer, sum_slabs, &task);
}

enum { OPERATIONS_FOR_A_VALUE = 8 };

static void share_rows(Backend *backend, const Tensor *tensor, Task *task, const void *context) {
  share_out(backend, OPERATIONS_FOR_A_VALUE * element_count(tensor),
            element_count(tensor) / size_of(tensor, -1), task, context);
}

static void softmax_rows(const void *context, Share share) {
  const Rowwise *task = context;
  for (int64_t row = share.begin; row < share.end; row++)
    softmax_row(task->out + row * task->length, task->in + row * task->length, task->length);
}

static void softmax(Backend *backend, Tensor *y, const Tensor *x) {
  share_rows(backend, x, softmax_rows, &(Rowwise){floats(y), floats(x), NULL, size_of(x, -1), 0});
}

static void softmax_backward_rows(const void *context, Share share) {
  const Rowwise task = *(const Rowwise *)context;
  for (int64_t first = share.begin * task.length; first < share.end * task.length; first += task.length) {
    float mean = dot(task.in + first, task.other + first, task.length);
    VECTORIZED
    for (int64_t i = first; i < first + task.length; i++)
      task.out[i] = task.other[i] * (task.in[i] - mean);
  }
}

static void softmax_backward(Backend *backend, Tensor *grad_x, const Tensor *grad_y, const Tensor *y) {
  share_rows(backend, y, softmax_backward_rows,
             &(Rowwise){floats(grad_x), floats(grad_y), floats(y), size_of(y, -1), 0});
}

typedef struct {
  const LayerNormArgs *args;
  Backend *backend;
} Norm;

static void normalize_rows(const void *context, Share share) {
  const Norm *task = context;
  const LayerNormArgs *args = task->args;
  int64_t width = size_of(args->x, -1);
  const float *weight = floats(args->weight), *bias = floats(args->bias);
  float *spare = resources_of(task->backend, share)->scratch.data; // two rows
  for (int64_t row = share.begin; row < share.end; row++) {
    const float *x = load_run(args->x, row * width, 1, width, spare);
    float *y = room_for_run(args->y, row * width, 1, spare), mean = 0, squares = 0;
    if (args->residual) {
      const float *residual = load_run(args->residual, row * width, 1, width, spare + width);
      VECTORIZED
      for (int64_t i = 0; i < width; i++)
        y[i] = x[i] + residual[i];
      x = y;
    }
    VECTORIZED_SUM(mean)
    for (int64_t i = 0; i < width; i++)
      mean += x[i];
    mean /= (float)width;
    VECTORIZED_SUM(squares)
    for (int64_t i = 0; i < width; i++)
      squares += (x[i] - mean) * (x[i] - mean);
    float inverse = 1 / sqrtf(squares / (float)width + args->epsilon);
    VECTORIZED
    for (int64_t i = 0; i < width; i++)
      y[i] = (x[i] - mean) * inverse * weight[i] + bias[i];
    store_run(args->y, row * width, 1, width, y);
    floats(args->mean)[row] = mean;
    floats(args->inverse_deviation)[row] = inverse;
  }
}

static void layer_norm(Backend *backend, const LayerNormArgs *args) {
  cpu_reserve_scratch(backend, threads_for(backend, OPERATIONS_FOR_A_VALUE * element_count(args->x)),
                      2 * size_of(args->x, -1));
  share_rows(backend, args->x, normalize_rows, &(Norm){args, backend});
}

typedef struct {
  const LayerNormArgs *forward;
  const float *grad_y;
  float *grad_x, *grad_weight, *grad_bias;
} NormBackward;

static void norm_backward_rows(const void *context, Share share) {
  const NormBackward *task = context;
  int64_t width = size_of(task->forward->x, -1);
  const float *weight = floats(task->forward->weight);
  for (int64_t row = share.begin; row < share.end; row++) {
    const float *x = floats(task->forward->x) + row * width, *grad = task->grad_y + row * width;
    float mean = floats(task->forward->mean)[row], inverse = floats(task->forward->inverse_deviation)[row];
    float *out = task->grad_x + row * width, shift = 0, stretch = 0;
    VECTORIZED_SUM(shift, stretch)
    for (int64_t i = 0; i < width; i++) {
      shift += grad[i] * weight[i];
      stretch += grad[i] * weight[i] * (x[i] - mean) * inverse;
    }
    VECTORIZED
    for (int64_t i = 0; i < width; i++)
      out[i] = inverse * (grad[i] * weight[i] - (shift + (x[i] - mean) * inverse * stretch) / (float)width);
  }
}

static void norm_backward_columns(const void *context, Share share) {
  const NormBackward task = *(const NormBackward *)context;
  int64_t width = size_of(task.forward->x, -1);
  for (int64_t i = share.begin; i < share.end; i++)
    task.grad_weight[i] = task.grad_bias[i] = 0;
  for (int64_t row = 0; row < element_count(task.forward->mean); row++) {
    const float *x = floats(task.forward->x) + row * width, *grad = task.grad_y + row * width;
    float mean = floats(task.forward->mean)[row], inverse = floats(task.forward->inverse_deviation)[row];
    VECTORIZED
    for (int64_t i = share.begin; i < share.end; i++) {
      task.grad_weight[i] += grad[i] * (x[i] - mean) * inverse;
      task.grad_bias[i] += grad[i];
    }
  }
}

static void layer_norm_backward(Backend *backend, const LayerNormArgs *forward, const Tensor *grad_y,
                                Tensor *grad_x, Tensor *grad_weight, Tensor *grad_bias) {
  NormBackward task = {forward, floats(grad_y), floats(grad_x), floats(grad_weight), floats(grad_bias)};
  share_rows(backend, grad_y, norm_backward_rows, &task);
  share_out(backend, 2 * element_count(grad_y), size_of(grad_y, -1), norm_backward_columns, &task);
}

void FOR_THIS_SET(add_rows)(Backend *backend) {
  backend->sum = sum;
  backend->softmax = softmax;
  backend->softmax_backward = softmax_backward;
  backend->layer_norm = layer_norm;
  backend->layer_norm_backward = layer_norm_backward;
}
