#include "parsers/input/source.h"

#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RAW_BYTES = 64 << 10, PIPE_BYTES = 1 << 20, GZIP_MAGIC_LENGTH = 2 };

static const char GZIP_MAGIC[] = "\x1F\x8B";

// Reads at least `wanted` bytes unless the input ends; at `offset`, unless that is negative.
static bool read_descriptor(Source *source, off_t offset, char *out, size_t wanted, size_t capacity,
                            size_t *length, Error *error) {
  for (*length = 0; *length < wanted;) {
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
  if (source->bytes_read)
    atomic_fetch_add_explicit(source->bytes_read, length, memory_order_relaxed);
}

// Makes `unread` at least `wanted` bytes long, unless the input ends.
static bool fill_raw(Source *source, size_t wanted, size_t capacity, Error *error) {
  size_t kept = slice_length(source->unread), added;
  if (kept >= wanted || source->raw_ended)
    return true;
  char *raw = memmove(source->raw.items, source->unread.begin, kept);
  if (!read_descriptor(source, -1, raw + kept, wanted - kept, capacity - kept, &added, error))
    return false;
  source->raw_ended = kept + added < wanted;
  source->unread = (Slice){raw, raw + kept + added};
  if (!source->is_seekable)
    count_progress(source, added);
  return true;
}

bool source_attach(Source *source, int descriptor, atomic_uint_fast64_t *bytes_read, Error *error) {
  *source = (Source){.descriptor = descriptor, .bytes_read = bytes_read};
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    return fail(error, "cannot read: %s", strerror(errno));
  if (S_ISFIFO(status.st_mode))
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES); // fewer trips between the writer and us
  off_t position = S_ISREG(status.st_mode) ? lseek(descriptor, 0, SEEK_CUR) : -1;

  vec_reserve(&source->raw, RAW_BYTES);
  source->unread = (Slice){source->raw.items, source->raw.items};
  if (!fill_raw(source, GZIP_MAGIC_LENGTH, GZIP_MAGIC_LENGTH, error))
    return false;
  if (slice_starts_with(source->unread, GZIP_MAGIC)) {
    source->inflater = inflater_new();
  } else if (position >= 0 && status.st_size > position) {
    source->is_seekable = true;
    source->first_byte = (uint64_t)position;
    source->size = (uint64_t)(status.st_size - position);
  }
  return true;
}

bool source_open(Source *source, const char *path, atomic_uint_fast64_t *bytes_read, Error *error) {
  if (strcmp(path, "-") == 0)
    return source_attach(source, STDIN_FILENO, bytes_read, error);
  *source = (Source){0};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return fail(error, "cannot open: %s", strerror(errno));
  bool attached = source_attach(source, descriptor, bytes_read, error);
  source->owns_descriptor = true;
  return attached;
}

void source_close(Source *source) {
  if (source->owns_descriptor)
    close(source->descriptor);
  inflater_free(source->inflater);
  vec_free(&source->raw);
  vec_free(&source->peeked);
}

static size_t take(Slice *from, char *out, size_t capacity) {
  size_t length = min_size(slice_length(*from), capacity);
  memcpy(out, from->begin, length);
  from->begin += length;
  return length;
}

static bool read_plain(Source *source, char *out, size_t capacity, size_t *length, Error *error) {
  size_t taken = take(&source->unread, out, capacity), added = 0, wanted = capacity - taken;
  if (!source->raw_ended && !read_descriptor(source, -1, out + taken, wanted, wanted, &added, error))
    return false;
  source->raw_ended |= added < wanted;
  if (!source->is_seekable)
    count_progress(source, added);
  *length = taken + added;
  return true;
}

// Members follow one another, and plain text may follow the last, as `cat a.gz b.json` gives.
static bool read_gzip(Source *source, char *out, size_t capacity, size_t *length, Error *error) {
  char *next = out, *end = out + capacity;
  while (next < end && !source->was_cut) {
    if (!fill_raw(source, source->in_member ? 1 : GZIP_MAGIC_LENGTH, RAW_BYTES, error))
      return false;
    if (!source->in_member && !slice_starts_with(source->unread, GZIP_MAGIC)) {
      inflater_free(source->inflater);
      source->inflater = NULL;
      if (!read_plain(source, next, (size_t)(end - next), length, error))
        return false;
      next += *length;
      break;
    }
    if (!source->in_member)
      inflater_start_member(source->inflater);
    bool had_input = slice_length(source->unread) > 0;
    const char *before = next;
    InflateStatus status = inflater_run(source->inflater, &source->unread, &next, end);
    if (status == INFLATE_DAMAGED)
      return fail(error, "the gzip data is damaged, so none of it can be trusted; copy or record it again");
    source->in_member = status == INFLATE_GOES_ON;
    source->was_cut = source->in_member && !had_input && next == before;
  }
  *length = (size_t)(next - out);
  return true;
}

static bool read_fresh(Source *source, char *out, size_t capacity, size_t *length, Error *error) {
  return (source->inflater ? read_gzip : read_plain)(source, out, capacity, length, error);
}

bool source_peek(Source *source, size_t length, Slice *head, Error *error) {
  Buffer *peeked = &source->peeked;
  if (peeked->count < length) {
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
  Slice peeked = buffer_slice(&source->peeked);
  peeked.begin += source->peeked_taken;
  size_t taken = take(&peeked, out, capacity);
  source->peeked_taken += taken;
  if (!read_fresh(source, out + taken, capacity - taken, length, error))
    return false;
  *length += taken;
  if (source->is_seekable)
    count_progress(source, *length);
  return true;
}

bool source_read_at(Source *source, uint64_t offset, char *out, size_t capacity, size_t *length,
                    Error *error) {
  if (!read_descriptor(source, (off_t)(source->first_byte + offset), out, capacity, capacity, length, error))
    return false;
  count_progress(source, *length);
  return true;
}

static bool copy_to(Source *source, int file, uint64_t *size, Error *error) {
  char *block = NEW_ARRAY(char, PIPE_BYTES);
  bool succeeded = true;
  for (size_t length = PIPE_BYTES; succeeded && length == PIPE_BYTES; *size += length) {
    succeeded = source_read(source, block, PIPE_BYTES, &length, error);
    errno = ENOSPC; // what a short write means
    succeeded =
        succeeded &&
        (pwrite(file, block, length, (off_t)*size) == (ssize_t)length ||
         fail(error, "cannot write a temporary copy: %s; set TMPDIR to a folder with room", strerror(errno)));
  }
  free(block);
  return succeeded;
}

bool source_make_seekable(Source *source, Error *error) {
  if (source->is_seekable)
    return true;
  const char *folder = getenv("TMPDIR");
  Buffer path = {0};
  buffer_set_path(&path, folder && *folder ? folder : "/tmp", "tracecsv-XXXXXX");
  int file = mkostemp(path.items, O_CLOEXEC);
  uint64_t size = 0;
  bool succeeded = file < 0
                       ? fail(error, "cannot make the temporary file %s: %s", path.items, strerror(errno))
                       : (unlink(path.items), copy_to(source, file, &size, error));
  vec_free(&path);
  bool was_cut = source->was_cut;
  source_close(source);
  *source = (Source){.descriptor = file,
                     .owns_descriptor = file >= 0,
                     .is_seekable = true,
                     .size = size,
                     .was_cut = was_cut};
  vec_reserve(&source->raw, 1);
  source->unread = (Slice){source->raw.items, source->raw.items};
  return succeeded;
}
