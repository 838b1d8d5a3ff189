// A sliding view of a source, for readers that take one small record at a time.
#pragma once

#include "parsers/input/source.h"

typedef struct {
  Source *source;
  Error *error;
  Slice unread; // a reader moves `begin` on; a NUL follows `end`
  bool failed;  // the source could not be read, and `error` says why

  Buffer bytes;
  uint64_t first_byte; // the offset of `bytes`
  bool ended;
} Window;

Window window_on(Source *source, Error *error);
void window_free(Window *window);

bool window_fill(Window *window, size_t length);

// Makes `unread` at least this long; false if the input ends first. Earlier slices of it become invalid.
static inline bool window_need(Window *window, size_t length) {
  return slice_length(window->unread) >= length || window_fill(window, length);
}

static inline uint64_t window_offset(const Window *window) {
  return window->first_byte + (uint64_t)(window->unread.begin - window->bytes.items);
}

// Passes over the mark that may start a text.
void window_skip_order_mark(Window *window);
// The source must be seekable.
void window_seek(Window *window, uint64_t offset);
