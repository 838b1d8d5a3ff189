// Max pooling. The usual 2 by 2 window takes whole vectors, even past a row's end: the rows after it write
// those places again, so long as they are the same share's.
#include "workloads/engine/cpu/kernels/lanes.h"

typedef struct {
  float *large, *small; // the input and the output, or their gradients
  int32_t *indices;
  int64_t window, height, width, rows, columns; // of a large plane; of a small one
} Pooling;

typedef struct {
  float value;
  int32_t position;
} Maximum;

// As in PyTorch, a NaN beats everything.
static inline Maximum better_of(Maximum best, float value, int32_t position) {
  bool is_better = (value > best.value) | isunordered(value, value);
  return (Maximum){is_better ? value : best.value, is_better ? position : best.position};
}

// `corner` is where in the plane the first window starts.
static inline void pool_pairs(float *y, int32_t *indices, const float *plane, int32_t corner, int32_t width) {
  const float *top = plane + corner, *bottom = top + width;
  VECTORIZED
  for (int32_t i = 0; i < LANES; i++) {
    int32_t at = corner + 2 * i;
    Maximum best = better_of((Maximum){top[2 * i], at}, top[2 * i + 1], at + 1);
    best = better_of(better_of(best, bottom[2 * i], at + width), bottom[2 * i + 1], at + width + 1);
    y[i] = best.value;
    indices[i] = best.position;
  }
}

static void pool_windows(const Pooling *task, int64_t begin, int64_t end) {
  int64_t width = task->width, window = task->window;
  for (int64_t at = begin * task->rows * task->columns, plane = begin; plane < end; plane++) {
    const float *in = task->large + plane * task->height * width;
    for (int64_t row = 0; row < task->rows; row++) {
      for (int64_t column = 0; column < task->columns; column++, at++) {
        int64_t corner = (row * width + column) * window;
        Maximum best = {in[corner], (int32_t)corner};
        for (int64_t first = corner; first < corner + window * width; first += width)
          for (int64_t i = first; i < first + window; i++)
            best = better_of(best, in[i], (int32_t)i);
        task->small[at] = best.value;
        task->indices[at] = best.position;
      }
    }
  }
}

// The first of the share's planes from which a vector could reach into another share's.
static int64_t first_near_end(Share share, int64_t plane_size, int64_t row_size) {
  int64_t overshoot = divide_up(row_size, LANES) * LANES - row_size;
  return max_i64(share.end - divide_up(overshoot, plane_size), share.begin);
}

static void pool_planes(const void *context, Share share) {
  const Pooling task = *(const Pooling *)context;
  int64_t small = task.rows * task.columns,
          vectors_end = task.window == 2 ? first_near_end(share, small, task.columns) : share.begin;
  int32_t width = (int32_t)task.width, columns = (int32_t)task.columns;
  for (int64_t plane = share.begin; plane < vectors_end; plane++) {
    const float *in = task.large + plane * task.height * width;
    for (int32_t at = 0, column = 0, corner = 0; at < small;) {
      pool_pairs(task.small + plane * small + at + column, task.indices + plane * small + at + column, in,
                 corner + 2 * column, width);
      column += LANES;
      if (column >= columns)
        column = 0, at += columns, corner += 2 * width;
    }
  }
  pool_windows(&task, vectors_end, share.end);
}

static void scatter_planes(const Pooling *task, int64_t begin, int64_t end) {
  int64_t large = task->height * task->width, small = task->rows * task->columns;
  for (int64_t plane = begin; plane < end; plane++) {
    float *out = memset(task->large + plane * large, 0, (size_t)large * sizeof *out);
    for (int64_t i = plane * small; i < (plane + 1) * small; i++)
      out[task->indices[i]] = task->small[i];
  }
}

// A vector of a row, from the half as many windows over it. `position` is that of its start in the plane.
static inline void unpool_pairs(float *grad_x, const float *grad_y, const int32_t *indices,
                                int32_t position) {
  IntLanes chosen = (IntLanes)doubled_lanes(lanes_load((const float *)indices));
  IntLanes grad =
      (IntLanes)doubled_lanes(lanes_load(grad_y)) & (chosen == (IntLanes){EACH_LANE(SAME_LANE)} + position);
  memcpy(grad_x, &grad, sizeof grad);
}

static void unpool_planes(const void *context, Share share) {
  const Pooling task = *(const Pooling *)context;
  bool is_paired = task.window == 2 && task.height % 2 == 0 && task.width % 2 == 0;
  int64_t vectors_end = is_paired ? first_near_end(share, task.height * task.width, task.width) : share.begin;
  for (int64_t plane = share.begin; plane < vectors_end; plane++) {
    float *out = task.large + plane * task.height * task.width;
    for (int64_t row = 0; row < task.height; row++) {
      int64_t windows = (plane * task.rows + row / 2) * task.columns;
      for (int64_t at = row * task.width; at < (row + 1) * task.width; at += LANES, windows += LANES / 2)
        unpool_pairs(out + at, task.small + windows, task.indices + windows, (int32_t)at);
    }
  }
  scatter_planes(&task, vectors_end, share.end);
}

static void share_planes(Backend *backend, const Tensor *large, const Tensor *small, const Tensor *indices,
                         int64_t window, Task *run) {
  Pooling task = {floats(large),     floats(small),     indices->data,     window,
                  size_of(large, 2), size_of(large, 3), size_of(small, 2), size_of(small, 3)};
  share_out(backend, 4 * element_count(large), size_of(large, 0) * size_of(large, 1), run, &task);
}

static void max_pool(Backend *backend, Tensor *y, Tensor *indices, const Tensor *x, int64_t window) {
  share_planes(backend, x, y, indices, window, pool_planes);
}

static void max_pool_backward(Backend *backend, Tensor *grad_x, const Tensor *grad_y, const Tensor *indices,
                              int64_t window) {
  share_planes(backend, grad_x, grad_y, indices, window, unpool_planes);
}

void FOR_THIS_SET(add_pooling)(Backend *backend) {
  backend->max_pool = max_pool;
  backend->max_pool_backward = max_pool_backward;
}
