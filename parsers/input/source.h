// The bytes of a file or pipe, inflated if they are gzipped.
#pragma once

#include "base/error.h"
#include "parsers/input/inflater.h"

#include <stdatomic.h>

typedef struct {
  int descriptor;
  bool owns_descriptor;
  bool is_seekable;                 // a plain file: threads may call source_read_at
  uint64_t first_byte, size;        // of a plain file
  atomic_uint_fast64_t *bytes_read; // for a progress bar; may be NULL

  Buffer peeked;
  size_t peeked_taken;

  Inflater *inflater;
  Buffer raw;
  Slice unread; // of `raw`
  bool raw_ended, in_member;
  bool was_cut; // the input ended inside a gzip member
} Source;

// Opens a path, or standard input for "-". Close it even if this fails.
bool source_open(Source *source, const char *path, atomic_uint_fast64_t *bytes_read, Error *error);
// Reads from an open descriptor, which stays the caller's.
bool source_attach(Source *source, int descriptor, atomic_uint_fast64_t *bytes_read, Error *error);
void source_close(Source *source);

// The first `length` bytes or more, or all if there are fewer, terminated. Only before the first read.
bool source_peek(Source *source, size_t length, Slice *head, Error *error);
// All that has been peeked at. It stays valid after reads.
static inline Slice source_head(Source *source) {
  return buffer_slice(&source->peeked);
}
// Makes `is_seekable` true, by copying the bytes to a nameless temporary file if need be. They are then the
// `size` bytes of `descriptor` from `first_byte` on. Only before the first read.
bool source_make_seekable(Source *source, Error *error);
// Both reads fill `out` unless the input ends.
bool source_read(Source *source, char *out, size_t capacity, size_t *length, Error *error);
bool source_read_at(Source *source, uint64_t offset, char *out, size_t capacity, size_t *length,
                    Error *error);
