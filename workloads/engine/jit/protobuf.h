// Writes the two kinds of protobuf field that ONNX files need here.
#pragma once

#include "base/text.h"

static inline void put_varint(Buffer *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    vec_push(out, (char)(value | 0x80));
  vec_push(out, (char)value);
}

static inline void put_integer(Buffer *out, unsigned field, int64_t value) {
  put_varint(out, (uint64_t)field << 3);
  put_varint(out, (uint64_t)value);
}

static inline void put_bytes(Buffer *out, unsigned field, const void *bytes, size_t length) {
  put_varint(out, (uint64_t)field << 3 | 2);
  put_varint(out, length);
  buffer_append(out, bytes, length);
}

static inline void put_string(Buffer *out, unsigned field, const char *text) {
  put_bytes(out, field, text, strlen(text));
}

// Frees the message.
static inline void put_message(Buffer *out, unsigned field, Buffer *message) {
  put_bytes(out, field, buffer_text(message), message->count);
  vec_free(message);
}
