// The bytes of a file, a pipe or an archive's member, unpacked if they are compressed or UTF-16.
// Each packing is a layer: a source that reads from another.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

typedef struct Source Source;

typedef struct {
  // Fills `out` unless the bytes end. It sets `was_cut` if they end too early.
  bool (*read)(Source *source, char *out, size_t capacity, size_t *length, Error *error);
  void (*release)(void *state); // may be NULL
  void *state;
} Layer;

struct Source {
  int descriptor;
  bool is_seekable;          // a plain file: threads may call source_read_at
  uint64_t first_byte, size; // of a plain file
  bool was_cut;              // the input ended inside a compressed stream or an archive's member

  Source *outer; // what it is read from, or NULL
  Layer layer;   // all zeros if it reads its descriptor
  bool owns_descriptor, owns_outer, has_ended;
  Buffer peeked;
  size_t peeked_taken;

  // Only the outermost has these.
  atomic_uint_fast64_t *progress; // counts the bytes read; may be NULL
  uint64_t packed_bytes, unpacked_bytes;
};

// Opens a path, or standard input for "-". After any of these four, close the source even if it failed.
bool source_open(Source *source, const char *path, atomic_uint_fast64_t *progress, Error *error);
// Reads from an open descriptor, which stays the caller's.
bool source_attach(Source *source, int descriptor, atomic_uint_fast64_t *progress, Error *error);
// Reads a part of `outer`, which stays the caller's, through a layer.
bool source_open_part(Source *source, Source *outer, Layer layer, Error *error);
// Opens a file that a person wrote, such as settings, and gives all of its text, which lasts until it is
// closed.
bool source_open_small(Source *source, const char *path, Slice *text, Error *error);
void source_close(Source *source);
Source *source_outermost(Source *source);

// The first `length` bytes or more, or all if there are fewer, terminated. Only before the first read.
bool source_peek(Source *source, size_t length, Slice *head, Error *error);
// All that has been peeked at. It stays valid after reads.
static inline Slice source_head(Source *source) {
  return buffer_slice(&source->peeked);
}
// Makes `is_seekable` true, by copying the bytes to a nameless temporary file if need be. They are then the
// `size` bytes of `descriptor` from `first_byte` on. Only before the first read.
bool source_make_seekable(Source *source, Error *error);
// Writes the rest into an empty temporary file.
bool source_copy_to(Source *source, int descriptor, uint64_t *size, Error *error);
// Both reads fill `out` unless the input ends.
bool source_read(Source *source, char *out, size_t capacity, size_t *length, Error *error);
bool source_read_at(Source *source, uint64_t offset, char *out, size_t capacity, size_t *length,
                    Error *error);
