// Labelled images on the host, served a batch at a time.
#pragma once

#include "workloads/engine/engine.h"

// All zeros is none.
typedef struct {
  Shape shape; // count, channels, height, width
  uint8_t *pixels, *labels;
  float *batch;
  int32_t *batch_labels;
} Images;

// `batch` is the shape that the model takes.
void images_make_up(Images *images, Engine *engine, Shape batch, int classes);
// From a folder with train-images-idx3-ubyte and train-labels-idx1-ubyte, gzipped or not.
bool images_read_idx(Images *images, const char *folder, Shape batch, int classes, Error *error);
void images_free(Images *images);

// Batches go round the images in order. Pixels are scaled to [0, 1], and a small image is centred.
void images_load_batch(Images *images, int64_t batch, Tensor *input, Tensor *labels);
