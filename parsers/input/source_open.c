// Puts the layers of a source together.
#include "base/scratch.h"
#include "base/system.h"
#include "model/limits.h"
#include "parsers/input/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

// The source becomes the outer one of a new, empty layer in its place.
static void add_layer(Source *source) {
  Source *outer = NEW_ARRAY(Source, 1);
  *outer = *source;
  *source = (Source){.descriptor = -1, .outer = outer, .owns_outer = true};
}

static bool check_depth(const Source *source, Error *error) {
  int depth = 0;
  for (; source; source = source->outer)
    depth += source->layer.read != NULL;
  return depth <= LIMIT_PACKINGS ||
         fail(error, "it is compressed or archived more than the limit of %d times over; unpack it first",
              LIMIT_PACKINGS);
}

static bool add_decoders(Source *source, Error *error) {
  for (Slice head; check_depth(source, error) && source_peek(source, CODEC_MAGIC_BYTES, &head, error);) {
    if (!codec_for(head))
      return true;
    add_layer(source);
    source->layer = decoder_layer();
  }
  return false;
}

static bool start(Source *source, Error *error) {
  struct stat status;
  if (fstat(source->descriptor, &status) != 0)
    return fail(error, "cannot read: %s", strerror(errno));
  if (S_ISFIFO(status.st_mode))
    system_set_pipe_size(source->descriptor, PIPE_BYTES); // fewer trips between the writer and us
  off_t position = S_ISREG(status.st_mode) ? lseek(source->descriptor, 0, SEEK_CUR) : -1;
  if (position >= 0 && status.st_size > position) {
    source->is_seekable = true;
    source->first_byte = (uint64_t)position;
    source->size = (uint64_t)(status.st_size - position);
  }
  return add_decoders(source, error);
}

bool source_attach(Source *source, int descriptor, atomic_uint_fast64_t *progress, Error *error) {
  *source = (Source){.descriptor = descriptor, .progress = progress};
  return start(source, error);
}

bool source_open(Source *source, const char *path, atomic_uint_fast64_t *progress, Error *error) {
  if (strcmp(path, "-") == 0)
    return source_attach(source, STDIN_FILENO, progress, error);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  *source = (Source){.descriptor = descriptor, .owns_descriptor = descriptor >= 0, .progress = progress};
  return descriptor < 0 ? fail(error, "cannot open: %s", strerror(errno)) : start(source, error);
}

bool source_open_part(Source *source, Source *outer, Layer layer, Error *error) {
  *source = (Source){.descriptor = -1, .outer = outer, .layer = layer};
  return add_decoders(source, error);
}

bool source_copy_to(Source *source, int descriptor, uint64_t *size, Error *error) {
  char *block = NEW_ARRAY(char, PIPE_BYTES);
  bool succeeded = true;
  *size = 0;
  for (size_t length = PIPE_BYTES; succeeded && length == PIPE_BYTES; *size += length) {
    succeeded = source_read(source, block, PIPE_BYTES, &length, error);
    errno = ENOSPC; // what a short write means
    if (succeeded && pwrite(descriptor, block, length, (off_t)*size) != (ssize_t)length)
      succeeded =
          fail(error, "cannot write a temporary copy: %s; set TMPDIR to a folder with room", strerror(errno));
  }
  free(block);
  return succeeded;
}

bool source_make_seekable(Source *source, Error *error) {
  if (source->is_seekable)
    return true;
  Buffer path = {0};
  buffer_set_path(&path, scratch_root(), "tracecsv-XXXXXX");
  add_layer(source);
  source->descriptor = mkostemp(path.items, O_CLOEXEC);
  source->is_seekable = source->owns_descriptor = source->descriptor >= 0;
  if (source->is_seekable)
    unlink(path.items);
  else
    error_set(error, "cannot make the temporary file %s: %s", path.items, strerror(errno));
  vec_free(&path);
  bool is_copied =
      source->is_seekable && source_copy_to(source->outer, source->descriptor, &source->size, error);
  source->was_cut = source->outer->was_cut;
  return is_copied;
}

bool source_open_small(Source *source, const char *path, Slice *text, Error *error) {
  return source_open(source, path, NULL, error) && source_peek(source, MIB + 1, text, error) &&
         (slice_length(*text) <= MIB || fail(error, "the file is longer than the limit of 1 MiB"));
}
