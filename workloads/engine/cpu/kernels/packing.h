// Moves images into and out of a layout with one image of the batch in each lane of a vector.
#pragma once

#include "workloads/engine/cpu/kernels/lanes.h"

// Turns `count` values of each of `images` images into vectors across the images; or back, with `unpacks`.
static inline void repack(Lanes *packed, float *planar, int64_t image_stride, int64_t images, int64_t count,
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

static inline void repack_group(Lanes *packed, const Tensor *tensor, int64_t group, const int64_t padding[2],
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
