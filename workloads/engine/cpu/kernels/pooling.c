#include "workloads/engine/cpu/kernels/lanes.h"

typedef struct {
  const Tensor *large, *small;
  int32_t *indices;
  int64_t window;
} Pooling;

static inline Lanes choose_lanes(IntLanes mask, Lanes chosen, Lanes other) {
  return (Lanes)(((IntLanes)chosen & mask) | ((IntLanes)other & ~mask));
}

// The usual 2 by 2 window, for a vector of outputs. `corner` is where in the plane the first window starts.
static inline void pool_pairs(float *y, int32_t *indices, const float *plane, int32_t corner, int32_t width) {
  Lanes best = {0};
  IntLanes best_at = {0};
#pragma GCC unroll 4
  for (int32_t i = 0; i < 4; i++) {
    const float *row = plane + corner + i / 2 * width;
    Lanes first = lanes_load(row), second = lanes_load(row + LANES);
    Lanes value = i % 2 ? odd_lanes(first, second) : even_lanes(first, second);
    IntLanes is_better = i == 0 ? ~best_at : value > best;
    best = choose_lanes(is_better, value, best);
    best_at = (is_better & (i / 2 * width + i % 2)) | (~is_better & best_at);
  }
  best_at += (IntLanes){EACH_LANE(EVEN_LANE)} + corner;
  memcpy(y, &best, sizeof best);
  memcpy(indices, &best_at, sizeof best_at);
}

static inline void pool_window(float *y, int32_t *index, const float *plane, int64_t corner, int64_t width,
                               int64_t window) {
  int64_t best = corner;
  for (int64_t row = 0; row < window; row++)
    for (int64_t at = corner + row * width; at < corner + row * width + window; at++)
      best = plane[at] > plane[best] ? at : best;
  *y = plane[best];
  *index = (int32_t)best;
}

static void pool_planes(const void *context, Share share) {
  const Pooling task = *(const Pooling *)context;
  int64_t width = size_of(task.large, 3), rows = size_of(task.small, 2), columns = size_of(task.small, 3),
          end = share.end * rows * columns;
  for (int64_t plane = share.begin, first = plane * rows * columns; plane < share.end; plane++) {
    const float *in = floats(task.large) + plane * size_of(task.large, 2) * width;
    for (int64_t row = 0; row < rows; row++, first += columns) {
      for (int64_t column = 0; column < columns;) {
        int64_t at = first + column, corner = (row * width + column) * task.window;
        // Lanes past the row's end are written again by the rows after it, so long as those are this
        // thread's.
        bool is_vector = task.window == 2 && at + LANES <= end;
        if (is_vector)
          pool_pairs(floats(task.small) + at, task.indices + at, in, (int32_t)corner, (int32_t)width);
        else
          pool_window(floats(task.small) + at, task.indices + at, in, corner, width, task.window);
        column += is_vector ? LANES : 1;
      }
    }
  }
}

static void unpool_planes(const void *context, Share share) {
  const Pooling task = *(const Pooling *)context;
  int64_t large = size_of(task.large, 2) * size_of(task.large, 3),
          small = size_of(task.small, 2) * size_of(task.small, 3);
  const float *grad = floats(task.small);
  for (int64_t plane = share.begin; plane < share.end; plane++) {
    float *out = memset(floats(task.large) + plane * large, 0, (size_t)large * sizeof *out);
    for (int64_t i = plane * small; i < (plane + 1) * small; i++)
      out[task.indices[i]] = grad[i];
  }
}

static void share_planes(Backend *backend, Pooling task, Task *run) {
  share_out(backend, 4 * element_count(task.large), size_of(task.large, 0) * size_of(task.large, 1), run,
            &task);
}

static void max_pool(Backend *backend, Tensor *y, Tensor *indices, const Tensor *x, int64_t window) {
  share_planes(backend, (Pooling){x, y, indices->data, window}, pool_planes);
}

static void max_pool_backward(Backend *backend, Tensor *grad_x, const Tensor *grad_y, const Tensor *indices,
                              int64_t window) {
  share_planes(backend, (Pooling){grad_x, grad_y, indices->data, window}, unpool_planes);
}

void FOR_THIS_SET(add_pooling)(Backend *backend) {
  backend->max_pool = max_pool;
  backend->max_pool_backward = max_pool_backward;
}
