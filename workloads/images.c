#include "workloads/images.h"

#include "workloads/engine/random.h"
#include "workloads/engine/transfer.h"

#include <dirent.h>
#include <errno.h>
#include <zlib.h>

enum { IDX_BYTES = 8, FAKE_BATCHES = 8, MOST_FAKE_PIXELS = 64 << 20, READ_BYTES = 1 << 20 };

static void make_room_for_batch(Images *images, Shape batch) {
  images->batch = NEW_ZEROED(float, (size_t)shape_elements(batch));
  images->batch_labels = NEW_ARRAY(int32_t, (size_t)batch.sizes[0]);
}

void images_make_up(Images *images, Engine *engine, Shape batch, int classes) {
  images->shape = batch;
  int64_t most_images = max_i64(MOST_FAKE_PIXELS / (shape_elements(batch) / batch.sizes[0]), 1);
  images->shape.sizes[0] = min_i64(batch.sizes[0] * FAKE_BATCHES, most_images);
  size_t pixels = (size_t)shape_elements(images->shape), count = (size_t)images->shape.sizes[0];
  images->pixels = NEW_ARRAY(uint8_t, pixels);
  images->labels = NEW_ARRAY(uint8_t, count);
  for (size_t i = 0; i < pixels; i++)
    images->pixels[i] = (uint8_t)engine_random(engine);
  for (size_t i = 0; i < count; i++)
    images->labels[i] = (uint8_t)(engine_random(engine) % (uint64_t)classes);
  make_room_for_batch(images, batch);
}

// Copies of MNIST spell their names in several ways. The training set is taken before any other.
static bool find_file(const char *folder, const char *part, Buffer *path, Error *error) {
  struct dirent **entries;
  int count = scandir(folder, &entries, NULL, alphasort), best = -1;
  if (count < 0)
    return fail(error, "%s: cannot list the folder: %s; data.path names the folder of the IDX files", folder,
                strerror(errno));
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    if (entries[i]->d_type != DT_DIR && *name != '.' && strcasestr(name, part) && strcasestr(name, "idx") &&
        (best < 0 || (strcasestr(name, "train") && !strcasestr(entries[best]->d_name, "train"))))
      best = i;
  }
  if (best >= 0)
    buffer_set_path(path, folder, entries[best]->d_name);
  for (int i = 0; i < count; i++)
    free(entries[i]);
  free(entries);
  return best >= 0 || fail(error, "%s: there is no file named like train-%s-idx%d-ubyte", folder, part,
                           *part == 'i' ? 3 : 1);
}

static bool read_header(gzFile file, Shape *shape, Error *error) {
  uint8_t word[4];
  if (gzread(file, word, 4) != 4 || word[0] || word[1] || word[2] != IDX_BYTES || word[3] < 1 || word[3] > 4)
    return fail(error, "this is not an IDX file of bytes");
  double elements = 1;
  shape->rank = word[3];
  for (int axis = 0; axis < shape->rank; axis++) {
    if (gzread(file, word, 4) != 4)
      return fail(error, "the file is cut short in its header");
    shape->sizes[axis] = (int64_t)word[0] << 24 | word[1] << 16 | word[2] << 8 | word[3];
    elements *= (double)shape->sizes[axis];
  }
  return (elements > 0 && elements < 0x1p40) ||
         fail(error, "the header's shape, %s, is empty or past the limit of 1 TiB", shape_text(*shape));
}

// Memory grows with what the file really holds, not with what its header claims.
static bool read_values(gzFile file, size_t wanted, uint8_t **values, Error *error) {
  Vec(uint8_t) bytes = {0};
  for (int length = 1; length > 0 && bytes.count <= wanted; bytes.count += (size_t)max_i64(length, 0)) {
    vec_reserve(&bytes, bytes.count + READ_BYTES);
    length = gzread(file, bytes.items + bytes.count, READ_BYTES);
  }
  *values = bytes.items;
  int status;
  gzerror(file, &status);
  if (bytes.count != wanted)
    return fail(error, "the file %s the %zu values that its header gives",
                bytes.count < wanted ? "is cut short of" : "has more than", wanted);
  return status == Z_OK || fail(error, "the gzip data is damaged");
}

static bool read_idx(const char *folder, const char *part, Shape *shape, uint8_t **values, Error *error) {
  Buffer path = {0};
  if (!find_file(folder, part, &path, error))
    return false;
  gzFile file = gzopen(buffer_text(&path), "rbe");
  bool is_read = (file || fail(error, "cannot open: %s", strerror(errno))) &&
                 read_header(file, shape, error) &&
                 read_values(file, (size_t)shape_elements(*shape), values, error);
  if (file)
    gzclose(file);
  if (!is_read)
    error_locate(error, path.items);
  vec_free(&path);
  return is_read;
}

bool images_read_idx(Images *images, const char *folder, Shape batch, int classes, Error *error) {
  Shape shape, labels;
  if (!*folder)
    return fail(error, "data.mode=dataset needs data.path, the folder of the IDX files");
  if (!read_idx(folder, "images", &shape, &images->pixels, error) ||
      !read_idx(folder, "labels", &labels, &images->labels, error))
    return false;
  if (shape.rank < 3 || labels.rank != 1 || labels.sizes[0] != shape.sizes[0])
    return fail(error, "%s: images of shape %s do not go with labels of shape %s", folder, shape_text(shape),
                shape_text(labels));
  images->shape = shape.rank == 4 ? shape : SHAPE(shape.sizes[0], 1, shape.sizes[1], shape.sizes[2]);
  const int64_t *sizes = images->shape.sizes;
  if (sizes[1] != batch.sizes[1] || sizes[2] > batch.sizes[2] || sizes[3] > batch.sizes[3])
    return fail(error, "%s: images of shape %s need data.channels=%jd and data.size of %jd or more", folder,
                shape_text(shape), (intmax_t)sizes[1], (intmax_t)max_i64(sizes[2], sizes[3]));
  for (int64_t i = 0; i < sizes[0]; i++)
    if (images->labels[i] >= classes)
      return fail(error, "%s: image %jd has the label %d, and the model has %d classes", folder, (intmax_t)i,
                  images->labels[i], classes);
  make_room_for_batch(images, batch);
  return true;
}

void images_free(Images *images) {
  free(images->pixels);
  free(images->labels);
  free(images->batch);
  free(images->batch_labels);
}

static void scale_pixels(float *restrict out, const uint8_t *restrict in, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++)
    out[i] = (float)in[i] * (1.0F / 255);
}

void images_load_batch(Images *images, int64_t batch, Tensor *input, Tensor *labels) {
  const int64_t *sizes = images->shape.sizes, side = size_of(input, 3), top = (side - sizes[2]) / 2,
                left = (side - sizes[3]) / 2;
  int64_t rows_at_once = sizes[3] == side ? sizes[2] : 1;
  for (int64_t i = 0; i < size_of(input, 0); i++) {
    int64_t image = (batch * size_of(input, 0) + i) % sizes[0];
    images->batch_labels[i] = images->labels[image];
    for (int64_t channel = 0; channel < sizes[1]; channel++)
      for (int64_t row = 0; row < sizes[2]; row += rows_at_once)
        scale_pixels(images->batch + ((i * sizes[1] + channel) * side + top + row) * side + left,
                     images->pixels + ((image * sizes[1] + channel) * sizes[2] + row) * sizes[3],
                     rows_at_once * sizes[3]);
  }
  tensor_write(input, images->batch);
  tensor_write(labels, images->batch_labels);
}
