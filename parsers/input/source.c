// Reading from a source. source_open.c puts its layers together.
#include "parsers/input/source.h"

#include "base/number.h"
#include "model/limits.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

void source_close(Source *source) {
  if (source->owns_descriptor)
    close(source->descriptor);
  if (source->layer.release)
    source->layer.release(source->layer.state);
  if (source->owns_outer) {
    source_close(source->outer);
    free(source->outer);
  }
  vec_free(&source->peeked);
}

Source *source_outermost(Source *source) {
  while (source->outer)
    source = source->outer;
  return source;
}

// Fills `out` unless the input ends; from `offset`, unless that is negative.
static bool read_descriptor(const Source *source, off_t offset, char *out, size_t capacity, size_t *length,
                            Error *error) {
  for (*length = 0; *length < capacity;) {
    ssize_t count =
        offset < 0 ? read(source->descriptor, out + *length, capacity - *length)
                   : pread(source->descriptor, out + *length, capacity - *length, offset + (off_t)*length);
    if (count == 0)
      break;
    if (count > 0)
      *length += (size_t)count;
    else if (errno == EAGAIN)
      poll(&(struct pollfd){source->descriptor, POLLIN, 0}, 1, -1);
    else if (errno != EINTR)
      return fail(error, "cannot read: %s", strerror(errno));
  }
  return true;
}

static void count_progress(Source *source, size_t length) {
  if (source->progress)
    atomic_fetch_add_explicit(source->progress, length, memory_order_relaxed);
}

static bool check_expansion(Source *outermost, size_t added, Error *error) {
  uint64_t packed = outermost->is_seekable ? outermost->size : outermost->packed_bytes;
  outermost->unpacked_bytes += added;
  return outermost->unpacked_bytes <= EXPANSION_FREE_BYTES ||
         outermost->unpacked_bytes / LIMIT_EXPANSION <= packed ||
         fail(error,
              "it unpacks to more than the limit of %d times its size; if it is a trace, unpack it first",
              LIMIT_EXPANSION);
}

static bool read_fresh(Source *source, char *out, size_t capacity, size_t *length, Error *error) {
  *length = 0;
  if (source->has_ended || capacity == 0)
    return true;
  bool succeeded = source->layer.read ? source->layer.read(source, out, capacity, length, error) &&
                                            check_expansion(source_outermost(source), *length, error)
                                      : read_descriptor(source, -1, out, capacity, length, error);
  source->has_ended = succeeded && *length < capacity;
  source->packed_bytes += *length;
  return succeeded;
}

bool source_peek(Source *source, size_t length, Slice *head, Error *error) {
  Buffer *peeked = &source->peeked;
  if (peeked->count < length && !source->has_ended) {
    size_t added;
    vec_reserve(peeked, length + 1);
    if (!read_fresh(source, peeked->items + peeked->count, length - peeked->count, &added, error))
      return false;
    peeked->count += added;
  }
  *head = buffer_slice(peeked);
  return true;
}

bool source_read(Source *source, char *out, size_t capacity, size_t *length, Error *error) {
  size_t taken = min_size(source->peeked.count - source->peeked_taken, capacity);
  memcpy(out, buffer_text(&source->peeked) + source->peeked_taken, taken);
  source->peeked_taken += taken;
  if (!read_fresh(source, out + taken, capacity - taken, length, error))
    return false;
  *length += taken;
  count_progress(source, *length);
  return true;
}

bool source_read_at(Source *source, uint64_t offset, char *out, size_t capacity, size_t *length,
                    Error *error) {
  if (!read_descriptor(source, (off_t)(source->first_byte + offset), out, capacity, length, error))
    return false;
  count_progress(source, *length);
  return true;
}
