// Direct convolution, with one image of the batch in each lane of a vector. Small images and few channels,
// which leave im2col and sgemm mostly copying, then fill every lane.
#include "workloads/engine/cpu/kernels/lanes.h"

// A tile of sums stays in registers.
enum { TILE_ROWS = LANES == 16 ? 4 : 2, TILE_COLUMNS = 5 };

typedef struct {
  const Tensor *x, *weight, *bias, *grad_y;
  Tensor *y, *grad_x;
  ConvGeometry geometry;
  int64_t height, width;         // of an image with its padding
  int64_t pixels, taps, outputs; // in an output plane; in one output's sum; output channels
  int64_t columns;               // of an output plane
  Backend *backend;
  float *partial_sums; // for each group of images: the weights' gradient, then the bias's
} Convolution;

// Turns `count` values of each of `images` images into vectors across the images; or back, with `unpacks`.
static void repack(Lanes *packed, float *planar, int64_t image_stride, int64_t images, int64_t count,
                   bool unpacks) {
  int64_t whole = images == LANES && count >= LANES ? count : 0;
  for (int64_t next = 0; next < whole; next += LANES) {
    int64_t first = min_i64(next, count - LANES);
    Lanes rows[LANES];
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
      rows[i] = unpacks ? packed[first + i] : lanes_load(planar + i * image_stride + first);
    transpose_lanes(rows);
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
      memcpy(unpacks ? (void *)(planar + i * image_stride + first) : &packed[first + i], &rows[i],
             sizeof(Lanes));
  }
  for (int64_t i = whole; i < count; i++) {
    packed[i] = unpacks ? packed[i] : (Lanes){0};
    for (int image = 0; image < images; image++) {
      if (unpacks)
        planar[image * image_stride + i] = packed[i][image];
      else
        packed[i][image] = planar[image * image_stride + i];
    }
  }
}

static void repack_group(Lanes *packed, const Tensor *tensor, int64_t group, const int64_t padding[2],
                         bool unpacks) {
  int64_t stride = stride_of(tensor, 0), images = min_i64(LANES, size_of(tensor, 0) - group * LANES);
  int64_t height = size_of(tensor, 2), width = size_of(tensor, 3), padded_height = height + 2 * padding[0],
          padded_width = width + 2 * padding[1];
  float *planar = floats(tensor) + group * LANES * stride;
  if (padding[0] == 0 && padding[1] == 0) {
    repack(packed, planar, stride, images, size_of(tensor, 1) * height * width, unpacks);
    return;
  }
  if (!unpacks)
    memset(packed, 0, (size_t)(size_of(tensor, 1) * padded_height * padded_width) * sizeof(Lanes));
  for (int64_t row = 0; row < size_of(tensor, 1) * height; row++)
    repack(packed + (row / height * padded_height + row % height + padding[0]) * padded_width + padding[1],
           planar + row * width, stride, images, width, unpacks);
}

// A packed array as a matrix: element (row, column) is at row_at[row] + column_at[column].
typedef struct {
  Lanes *data;
  const int32_t *row_at, *column_at;
  int64_t rows, columns;
} Packed;

typedef struct {
  const float *data;
  int64_t row_stride, column_stride;
  const float *bias; // one for each row, or NULL
  bool accumulates;
} Filters;

// out = weights in + bias, or += if it accumulates, for one tile. At the edges the last row or column is
// worked out again and dropped.
ALWAYS_INLINE void multiply_tile(const Packed *out, Filters weights, const Packed *in, int64_t row,
                                 int64_t column, int tile_rows) {
  Lanes sums[TILE_ROWS][TILE_COLUMNS];
  const Lanes *columns[TILE_COLUMNS];
  const float *rows[TILE_ROWS];
  for (int j = 0; j < TILE_COLUMNS; j++)
    columns[j] = in->data + in->column_at[min_i64(column + j, in->columns - 1)];
#pragma GCC unroll 4
  for (int i = 0; i < tile_rows; i++) {
    int64_t at = min_i64(row + i, out->rows - 1);
    rows[i] = weights.data + at * weights.row_stride;
#pragma GCC unroll 5
    for (int j = 0; j < TILE_COLUMNS; j++)
      sums[i][j] = (Lanes){0} + (weights.bias ? weights.bias[at] : 0);
  }
  for (int64_t k = 0; k < in->rows; k++) {
#pragma GCC unroll 4
    for (int i = 0; i < tile_rows; i++)
#pragma GCC unroll 5
      for (int j = 0; j < TILE_COLUMNS; j++)
        sums[i][j] += rows[i][k * weights.column_stride] * columns[j][in->row_at[k]];
  }
#pragma GCC unroll 4
  for (int i = 0; i < tile_rows; i++)
#pragma GCC unroll 5
    for (int j = 0; j < TILE_COLUMNS; j++)
      if (row + i < out->rows && column + j < out->columns) {
        Lanes *place = out->data + out->row_at[row + i] + out->column_at[column + j];
        *place = weights.accumulates ? *place + sums[i][j] : sums[i][j];
      }
}

// Six channels make two tiles of three rather than two of four.
static bool prefers_shorter_tile(int64_t rows) {
  return TILE_ROWS > 2 && (rows + TILE_ROWS - 2) / (TILE_ROWS - 1) == (rows + TILE_ROWS - 1) / TILE_ROWS;
}

ALWAYS_INLINE void multiply_packed(Packed out, Filters weights, Packed in) {
  bool is_shorter = prefers_shorter_tile(out.rows);
  for (int64_t column = 0; column < out.columns; column += TILE_COLUMNS) {
    for (int64_t row = 0; row < out.rows; row += TILE_ROWS - is_shorter) {
      if (is_shorter)
        multiply_tile(&out, weights, &in, row, column, TILE_ROWS - 1);
      else
        multiply_tile(&out, weights, &in, row, column, TILE_ROWS);
    }
  }
}

// out[i][j] = row i of `a` times row j of `b`, summed over columns and lanes, for one tile.
ALWAYS_INLINE void correlate_tile(float *out, const Packed *a, const Packed *b, int64_t row, int64_t column,
                                  int tile_rows) {
  Lanes sums[TILE_ROWS][TILE_COLUMNS] = {0};
  const Lanes *left[TILE_ROWS], *right[TILE_COLUMNS];
  for (int i = 0; i < tile_rows; i++)
    left[i] = a->data + a->row_at[min_i64(row + i, a->rows - 1)];
  for (int j = 0; j < TILE_COLUMNS; j++)
    right[j] = b->data + b->row_at[min_i64(column + j, b->rows - 1)];
  for (int64_t k = 0; k < a->columns; k++) {
#pragma GCC unroll 4
    for (int i = 0; i < tile_rows; i++)
#pragma GCC unroll 5
      for (int j = 0; j < TILE_COLUMNS; j++)
        sums[i][j] += left[i][k] * right[j][b->column_at[k]];
  }
  enum { VECTORS = (TILE_ROWS * TILE_COLUMNS + LANES - 1) / LANES };
  Lanes totals[VECTORS];
#pragma GCC unroll 4
  for (int vector = 0; vector < VECTORS; vector++) {
    Lanes some[LANES];
#pragma GCC unroll 16
    for (int i = 0, at = vector * LANES; i < LANES; i++, at++)
      some[i] = at < tile_rows * TILE_COLUMNS ? sums[at / TILE_COLUMNS][at % TILE_COLUMNS] : (Lanes){0};
    totals[vector] = sum_each(some);
  }
  for (int i = 0; i < tile_rows && row + i < a->rows; i++)
    for (int j = 0; j < TILE_COLUMNS && column + j < b->rows; j++)
      out[(row + i) * b->rows + column + j] = ((const float *)totals)[i * TILE_COLUMNS + j];
}

static void correlate(float *out, Packed a, Packed b) {
  bool is_shorter = prefers_shorter_tile(a.rows);
  for (int64_t row = 0; row < a.rows; row += TILE_ROWS - is_shorter) {
    for (int64_t column = 0; column < b.rows; column += TILE_COLUMNS) {
      if (is_shorter)
        correlate_tile(out, &a, &b, row, column, TILE_ROWS - 1);
      else
        correlate_tile(out, &a, &b, row, column, TILE_ROWS);
    }
  }
}

static int64_t image_vectors(const Convolution *task) {
  return size_of(task->x, 1) * task->height * task->width;
}

static int64_t work_vectors(const Convolution *task) {
  return image_vectors(task) + task->outputs * task->pixels;
}

// Lays out a share's scratch memory: a packed image, seen as its matrix of patches with no copy; a packed
// result; and their offsets.
static void lay_out(const Convolution *task, Share share, Packed *patches, Packed *result) {
  Lanes *work = (Lanes *)resources_of(task->backend, share)->scratch.data;
  int32_t *pixel_at = (int32_t *)(work + work_vectors(task)), *each = pixel_at + task->pixels,
          *tap_at = each + task->pixels, *plane_at = tap_at + task->taps;
  *patches = (Packed){work, tap_at, pixel_at, task->taps, task->pixels};
  *result = (Packed){work + image_vectors(task), plane_at, each, task->outputs, task->pixels};
  const int64_t *stride = task->geometry.stride;
  for (int64_t row = 0; row < task->pixels / task->columns; row++)
    for (int64_t column = 0; column < task->columns; column++)
      *pixel_at++ = (int32_t)(row * stride[0] * task->width + column * stride[1]);
  for (int32_t pixel = 0; pixel < task->pixels; pixel++)
    each[pixel] = pixel;
  for (int64_t channel = 0; channel < size_of(task->weight, 1); channel++)
    for (int64_t row = 0; row < size_of(task->weight, 2); row++)
      for (int64_t column = 0; column < size_of(task->weight, 3); column++)
        *tap_at++ = (int32_t)((channel * task->height + row) * task->width + column);
  for (int64_t output = 0; output < task->outputs; output++)
    plane_at[output] = (int32_t)(output * task->pixels);
}

static const int64_t NO_PADDING[2] = {0, 0};

static void convolve_groups(const void *context, Share share) {
  const Convolution *task = context;
  Packed patches, result;
  lay_out(task, share, &patches, &result);
  for (int64_t group = share.begin; group < share.end; group++) {
    repack_group(patches.data, task->x, group, task->geometry.padding, false);
    multiply_packed(
        result, (Filters){floats(task->weight), task->taps, 1, task->bias ? floats(task->bias) : NULL, false},
        patches);
    repack_group(result.data, task->y, group, NO_PADDING, true);
  }
}

static void convolve_groups_backward(const void *context, Share share) {
  const Convolution *task = context;
  Packed patches, grad;
  lay_out(task, share, &patches, &grad);
  for (int64_t group = share.begin; group < share.end; group++) {
    float *sums = task->partial_sums + group * task->outputs * (task->taps + 1);
    repack_group(patches.data, task->x, group, task->geometry.padding, false);
    repack_group(grad.data, task->grad_y, group, NO_PADDING, false);
    correlate(sums, grad, patches);
    for (int64_t output = 0; output < task->outputs; output++) {
      Lanes total = {0};
      for (int64_t pixel = 0; pixel < task->pixels; pixel++)
        total += grad.data[output * task->pixels + pixel];
      sums[task->outputs * task->taps + output] = lanes_sum(total);
    }
    if (!task->grad_x)
      continue;
    memset(patches.data, 0, (size_t)image_vectors(task) * sizeof(Lanes));
    multiply_packed(patches, (Filters){floats(task->weight), 1, task->taps, NULL, true}, grad);
    repack_group(patches.data, task->grad_x, group, task->geometry.padding, true);
  }
}

static int64_t group_count(const Convolution *task) {
  return (size_of(task->x, 0) + LANES - 1) / LANES;
}

static void run(Backend *backend, Convolution *task, const Tensor *result, Task *run_groups) {
  task->backend = backend;
  task->columns = size_of(result, 3);
  task->height = size_of(task->x, 2) + 2 * task->geometry.padding[0];
  task->width = size_of(task->x, 3) + 2 * task->geometry.padding[1];
  task->outputs = size_of(result, 1);
  task->pixels = size_of(result, 2) * task->columns;
  task->taps = element_count(task->weight) / task->outputs;
  int64_t operations = element_count(result) * task->taps / 8;
  cpu_reserve_scratch(backend, min_i64(threads_for(backend, operations), group_count(task)),
                      work_vectors(task) * LANES + 2 * task->pixels + task->taps + task->outputs);
  task->partial_sums = cpu_common_scratch(backend, group_count(task) * task->outputs * (task->taps + 1));
  share_out(backend, operations, group_count(task), run_groups, task);
}

static void conv2d(Backend *backend, Tensor *y, const Tensor *x, const Tensor *weight, const Tensor *bias,
                   ConvGeometry geometry) {
  run(backend, &(Convolution){.x = x, .weight = weight, .bias = bias, .y = y, .geometry = geometry}, y,
      convolve_groups);
}

static void conv2d_backward(Backend *backend, Tensor *grad_x, Tensor *grad_weight, Tensor *grad_bias,
                            const Tensor *grad_y, const Tensor *x, const Tensor *weight,
                            ConvGeometry geometry) {
  Convolution task = {.x = x, .weight = weight, .grad_y = grad_y, .grad_x = grad_x, .geometry = geometry};
  run(backend, &task, grad_y, convolve_groups_backward);
  int64_t weights = element_count(weight), each_group = weights + task.outputs;
  for (int64_t group = 1; group < group_count(&task); group++)
    for (int64_t i = 0; i < each_group; i++)
      task.partial_sums[i] += task.partial_sums[group * each_group + i];
  memcpy(grad_weight->data, task.partial_sums, (size_t)weights * sizeof(float));
  if (grad_bias)
    memcpy(grad_bias->data, task.partial_sums + weights, (size_t)task.outputs * sizeof(float));
}

void FOR_THIS_SET(add_convolution)(Backend *backend) {
  backend->conv2d = conv2d;
  backend->conv2d_backward = conv2d_backward;
}
