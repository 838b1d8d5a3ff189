// Convolution, with one image of the batch in each lane of a vector. Small images and few channels, which
// leave im2col and sgemm mostly copying, then fill every lane.
//
// Where it saves work, rows go through Winograd's transforms. What is left for each of their points is a
// convolution too, with a kernel one tap wide and a column for each tile.
#include "workloads/engine/cpu/kernels/packed_products.h"
#include "workloads/engine/cpu/kernels/packing.h"
#include "workloads/engine/cpu/kernels/winograd.h"
#include "workloads/engine/failure.h"

typedef struct {
  const Tensor *x, *weight, *bias;
  const Tensor *y;      // backward, its gradient
  const Tensor *grad_x; // or NULL
  ConvGeometry geometry;
  Backend *backend;
  int64_t tiles;       // in a row, or 0 without the transforms
  float *partial_sums; // for each share: the weights' gradient, then the bias's
} Convolution;

// A share's scratch memory.
typedef struct {
  TiledRows image, result; // the image has its padding
  TiledRows taps;          // here each lane has another row of the weights
  Lanes *tap_grads;        // laid out as the points of `taps`
  Packed patches, sums;    // the image and the result as matrices, with no copy; or their first points
  int64_t points;
} Room;

static int64_t padded_size(const Convolution *task, int axis) {
  return size_of(task->x, 2 + axis) + 2 * task->geometry.padding[axis];
}

static int64_t weight_rows(const Convolution *task) {
  return element_count(task->weight) / size_of(task->weight, 3);
}

// The transforms must clearly pay for themselves. Costs count products of vectors, for a group of images.
static int64_t tiles_if_quicker(const Convolution *task) {
  enum { POINTS_IN_CACHE = (4 << 20) / sizeof(Lanes), CACHED_POINT = 10, FAR_POINT = 25, WEIGHT_POINT = 2 };
  int64_t rows = size_of(task->y, 2), columns = size_of(task->y, 3), taps = size_of(task->weight, 3),
          tiles = divide_up(columns, TILE_OUTPUTS), plane = rows * tiles * POINTS,
          points = plane * (size_of(task->x, 1) + size_of(task->y, 1));
  int64_t direct = weight_rows(task) * taps * rows * columns,
          transformed = weight_rows(task) * (plane + POINTS * WEIGHT_POINT) +
                        points * (points <= POINTS_IN_CACHE ? CACHED_POINT : FAR_POINT);
  return task->geometry.stride[1] == 1 && taps <= MOST_TAPS && transformed < direct / 6 * 5 ? tiles : 0;
}

// With no memory yet.
static Room room_for(const Convolution *task) {
  const Tensor *weight = task->weight;
  int64_t tiles = task->tiles, outputs = size_of(task->y, 1),
          pixels = size_of(task->y, 2) * (tiles ? tiles : size_of(task->y, 3));
  return (Room){.image = {.count = size_of(task->x, 1) * padded_size(task, 0), padded_size(task, 1), tiles},
                .result = {.count = outputs * size_of(task->y, 2), size_of(task->y, 3), tiles},
                .taps = {.count = tiles ? divide_up(weight_rows(task), LANES) : 0, size_of(weight, 3), 1},
                .patches = {.rows = (tiles ? weight_rows(task) : element_count(weight)) / outputs, pixels},
                .sums = {.rows = outputs, pixels},
                .points = tiles ? POINTS : 1};
}

static int64_t vectors_of(TiledRows rows) {
  return rows.count * (rows.width + POINTS * rows.tiles);
}

static int64_t vectors_in(const Room *room) {
  return vectors_of(room->image) + vectors_of(room->result) + vectors_of(room->taps) +
         POINTS * room->taps.count;
}

static int64_t offsets_in(const Room *room) {
  return room->patches.rows + room->patches.columns + room->sums.rows + room->sums.columns;
}

// Returns the end of what it took.
static Lanes *place_rows(TiledRows *rows, Lanes *memory) {
  rows->values = memory;
  rows->points = memory + (rows->tiles ? rows->count * rows->width : 0);
  return memory + vectors_of(*rows);
}

// The offsets of a grid's cells, row by row. Returns their end.
static int32_t *list_offsets(int32_t *offsets, int64_t first, int64_t rows, int64_t row_stride,
                             int64_t columns, int64_t column_stride) {
  for (int64_t row = 0; row < rows; row++)
    for (int64_t column = 0; column < columns; column++)
      *offsets++ = (int32_t)(first + row * row_stride + column * column_stride);
  return offsets;
}

static Room lay_out(const Convolution *task, Share share) {
  Room room = room_for(task);
  Lanes *memory = (Lanes *)resources_of(task->backend, share)->scratch.data;
  room.tap_grads = place_rows(&room.taps, place_rows(&room.result, place_rows(&room.image, memory)));
  room.patches.data = room.image.points;
  room.sums.data = room.result.points;

  int64_t width = task->tiles ? task->tiles : room.image.width, rows = size_of(task->y, 2);
  const int64_t *stride = task->geometry.stride;
  int32_t *offsets = (int32_t *)(memory + vectors_in(&room));
  room.patches.row_at = offsets;
  for (int64_t channel = 0; channel < size_of(task->x, 1); channel++)
    offsets = list_offsets(offsets, channel * padded_size(task, 0) * width, size_of(task->weight, 2), width,
                           task->tiles ? 1 : size_of(task->weight, 3), 1);
  room.patches.column_at = offsets;
  offsets = list_offsets(offsets, 0, rows, stride[0] * width, room.patches.columns / rows, stride[1]);
  room.sums.row_at = offsets;
  offsets = list_offsets(offsets, 0, room.sums.rows, room.sums.columns, 1, 0);
  room.sums.column_at = offsets;
  list_offsets(offsets, 0, 1, 0, room.sums.columns, 1);
  return room;
}

static Packed at_point(Packed matrix, TiledRows rows, int64_t point) {
  matrix.data += point * rows.count * rows.tiles;
  return matrix;
}

static void repack_taps(const Convolution *task, TiledRows taps, float *weights, bool unpacks) {
  for (int64_t i = 0; i < taps.count; i++)
    repack(taps.values + i * taps.width, weights + i * LANES * taps.width, taps.width,
           min_i64(LANES, weight_rows(task) - i * LANES), taps.width, unpacks);
}

// Returns the weights for the first point. Those for the others follow, `room->taps.count` vectors apart.
static const float *prepare_weights(const Convolution *task, const Room *room) {
  repack_taps(task, room->taps, floats(task->weight), false);
  rows_to_points(&OF_TAPS, room->taps);
  return task->tiles ? (const float *)room->taps.points : floats(task->weight);
}

static void load_images(const Convolution *task, const Room *room, int64_t group) {
  repack_group(room->image.values, task->x, group, task->geometry.padding, false);
  if (task->tiles)
    rows_to_points(&OF_INPUTS, room->image);
}

static const int64_t NO_PADDING[2] = {0, 0};

static void convolve_groups(const void *context, Share share) {
  const Convolution *task = context;
  const Room room = lay_out(task, share);
  const float *weights = prepare_weights(task, &room);
  for (int64_t group = share.begin; group < share.end; group++) {
    load_images(task, &room, group);
    for (int64_t point = 0; point < room.points; point++) {
      // What is at the point 1 reaches each output of a tile unchanged.
      const float *bias = task->bias && (!task->tiles || point == AT_ONE) ? floats(task->bias) : NULL;
      multiply_packed(at_point(room.sums, room.result, point),
                      (Filters){weights + point * room.taps.count * LANES, room.patches.rows, 1, bias, false},
                      at_point(room.patches, room.image, point));
    }
    if (task->tiles)
      rows_from_points(&OF_OUTPUTS, room.result);
    repack_group(room.result.values, task->y, group, NO_PADDING, true);
  }
}

static void add_row_sums(float *sums, Packed matrix) {
  for (int64_t row = 0; row < matrix.rows; row++) {
    // Four sums at a time, since each waits for the one before.
    const Lanes *values = matrix.data + matrix.row_at[row], *end = values + matrix.columns;
    Lanes totals[4] = {0};
    for (; values + 4 <= end; values += 4)
      for (int i = 0; i < 4; i++)
        totals[i] += values[i];
    for (; values < end; values++)
      totals[0] += *values;
    sums[row] += lanes_sum(totals[0] + totals[1] + totals[2] + totals[3]);
  }
}

static int64_t parameter_count(const Convolution *task) {
  return element_count(task->weight) + size_of(task->weight, 0);
}

static void convolve_groups_backward(const void *context, Share share) {
  const Convolution *task = context;
  const Room room = lay_out(task, share);
  const float *weights = task->grad_x ? prepare_weights(task, &room) : NULL;
  int64_t weights_apart = room.taps.count * LANES,
          image_vectors = room.image.count * (task->tiles ? task->tiles : room.image.width);
  float *sums = task->partial_sums + share.number * parameter_count(task),
        *weight_sums = task->tiles ? (float *)room.tap_grads : sums;
  memset(sums, 0, (size_t)parameter_count(task) * sizeof *sums);
  memset(room.tap_grads, 0, (size_t)(POINTS * weights_apart) * sizeof *sums);
  for (int64_t group = share.begin; group < share.end; group++) {
    load_images(task, &room, group);
    repack_group(room.result.values, task->y, group, NO_PADDING, false);
    if (task->tiles)
      rows_to_points(&OF_OUTPUTS, room.result);
    add_row_sums(sums + element_count(task->weight), at_point(room.sums, room.result, AT_ONE));
    for (int64_t point = 0; point < room.points; point++) {
      Packed patches = at_point(room.patches, room.image, point),
             grad = at_point(room.sums, room.result, point);
      correlate(weight_sums + point * weights_apart, grad, patches);
      if (!task->grad_x)
        continue;
      memset(patches.data, 0, (size_t)image_vectors * sizeof(Lanes));
      multiply_packed(patches, (Filters){weights + point * weights_apart, 1, patches.rows, NULL, true}, grad);
    }
    if (task->grad_x && task->tiles)
      rows_from_points(&OF_INPUTS, room.image);
    if (task->grad_x)
      repack_group(room.image.values, task->grad_x, group, task->geometry.padding, true);
  }
  TiledRows tap_grads = room.taps;
  tap_grads.points = room.tap_grads;
  rows_from_points(&OF_TAPS, tap_grads);
  repack_taps(task, tap_grads, sums, true);
}

// Returns the number of shares.
static int64_t run(Backend *backend, Convolution *task, Task *run_groups) {
  task->backend = backend;
  task->tiles = tiles_if_quicker(task);
  Room room = room_for(task);
  if (vectors_in(&room) > INT32_MAX)
    engine_fail("images of shape %s are too large to convolve", shape_text(task->x->shape));
  int64_t groups = divide_up(size_of(task->x, 0), LANES),
          work = element_count(task->y) * (element_count(task->weight) / size_of(task->y, 1)) / 8,
          shares = min_i64(threads_for(backend, work), groups);
  cpu_reserve_scratch(backend, shares, vectors_in(&room) * LANES + offsets_in(&room));
  task->partial_sums = cpu_common_scratch(backend, shares * parameter_count(task));
  share_out(backend, work, groups, run_groups, task);
  return shares;
}

static void conv2d(Backend *backend, Tensor *y, const Tensor *x, const Tensor *weight, const Tensor *bias,
                   ConvGeometry geometry) {
  run(backend, &(Convolution){x, weight, bias, y, .geometry = geometry}, convolve_groups);
}

static void conv2d_backward(Backend *backend, Tensor *grad_x, Tensor *grad_weight, Tensor *grad_bias,
                            const Tensor *grad_y, const Tensor *x, const Tensor *weight,
                            ConvGeometry geometry) {
  Convolution task = {x, weight, .y = grad_y, .grad_x = grad_x, .geometry = geometry};
  int64_t shares = run(backend, &task, convolve_groups_backward), count = parameter_count(&task),
          weights = element_count(weight);
  for (int64_t share = 1; share < shares; share++)
    for (int64_t i = 0; i < count; i++)
      task.partial_sums[i] += task.partial_sums[share * count + i];
  memcpy(grad_weight->data, task.partial_sums, (size_t)weights * sizeof(float));
  if (grad_bias)
    memcpy(grad_bias->data, task.partial_sums + weights, (size_t)(count - weights) * sizeof(float));
}

void FOR_THIS_SET(add_convolution)(Backend *backend) {
  backend->conv2d = conv2d;
  backend->conv2d_backward = conv2d_backward;
}
