#include "parsers/input/window.h"

enum { READ_BYTES = 128 << 10 };

Window window_on(Source *source, Error *error) {
  Window window = {.source = source, .error = error};
  window.unread = buffer_slice(&window.bytes);
  return window;
}

void window_free(Window *window) {
  vec_free(&window->bytes);
}

bool window_fill(Window *window, size_t length) {
  Buffer *bytes = &window->bytes;
  if (window->ended)
    return false;
  window->first_byte = window_offset(window);
  bytes->count = slice_length(window->unread);
  memmove(bytes->items, window->unread.begin, bytes->count);
  // In steps, since a damaged file may claim a length that it does not have.
  while (bytes->count < length && !window->ended) {
    vec_reserve(bytes, bytes->count + READ_BYTES + 1);
    char *out = bytes->items + bytes->count;
    size_t added = 0;
    window->failed = window->source->is_seekable
                         ? !source_read_at(window->source, window->first_byte + bytes->count, out, READ_BYTES,
                                           &added, window->error)
                         : !source_read(window->source, out, READ_BYTES, &added, window->error);
    bytes->count += window->failed ? 0 : added;
    window->ended = window->failed || added < READ_BYTES;
  }
  window->unread = buffer_slice(bytes);
  return bytes->count >= length;
}

void window_skip_order_mark(Window *window) {
  if (window_need(window, strlen(BYTE_ORDER_MARK)) && slice_starts_with(window->unread, BYTE_ORDER_MARK))
    window->unread.begin += strlen(BYTE_ORDER_MARK);
}

void window_seek(Window *window, uint64_t offset) {
  if (offset - window->first_byte > window->bytes.count) {
    window->first_byte = offset;
    window->bytes.count = 0;
    window->ended = window->failed;
  }
  window->unread = buffer_slice(&window->bytes);
  window->unread.begin += offset - window->first_byte;
}
