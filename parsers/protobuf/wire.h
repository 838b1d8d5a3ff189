// Protocol Buffers' wire format. A message is a run of fields, each a number and a value:
//   for (Field field = fields_of(bytes, &is_damaged); next_field(&field);)
// The outer messages of a trace are too large for memory, so their fields are taken from a window.
#pragma once

#include "base/number.h"
#include "base/sort.h"
#include "model/limits.h"
#include "parsers/input/window.h"

enum { LONGEST_VARINT = 10 };

typedef enum { WIRE_VARINT = 0, WIRE_FIXED_64 = 1, WIRE_BYTES = 2, WIRE_FIXED_32 = 5 } WireType;

typedef struct {
  uint32_t number;
  WireType type;
  uint64_t value; // for WIRE_BYTES, their length
  Slice bytes;    // empty for the other types

  Slice rest;
  bool *is_damaged;
} Field;

static inline bool read_varint(Slice *rest, uint64_t *value) {
  const char *p = rest->begin;
  if (p < rest->end && (signed char)*p >= 0) {
    *value = (unsigned char)*rest->begin++;
    return true;
  }
  uint64_t sum = 0;
  for (unsigned shift = 0; p < rest->end && shift < 64; shift += 7) {
    unsigned char byte = (unsigned char)*p++;
    sum |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) {
      rest->begin = p;
      *value = sum;
      return true;
    }
  }
  return false;
}

// Returns the end of what it wrote.
static inline char *write_varint(char *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (char)(value | 0x80);
  *out++ = (char)value;
  return out;
}

// Takes a field off `rest`, all but the bytes of WIRE_BYTES.
ALWAYS_INLINE bool read_field_head(Slice *rest, Field *field) {
  uint64_t tag;
  if (!read_varint(rest, &tag) || tag < 8 || tag > UINT32_MAX)
    return false;
  field->number = (uint32_t)tag >> 3;
  field->type = tag & 7;
  if (field->type == WIRE_VARINT || field->type == WIRE_BYTES)
    return read_varint(rest, &field->value);
  size_t width = field->type == WIRE_FIXED_64 ? 8 : field->type == WIRE_FIXED_32 ? 4 : 0;
  if (width == 0 || slice_length(*rest) < width)
    return false;
  uint64_t value = 0;
  for (size_t i = 0; i < width; i++)
    value |= (uint64_t)(unsigned char)*rest->begin++ << 8 * i;
  field->value = value;
  return true;
}

// How many bytes follow the head.
static inline uint64_t field_length(const Field *field) {
  return field->type == WIRE_BYTES ? field->value : 0;
}

static inline Field fields_of(Slice message, bool *is_damaged) {
  return (Field){.rest = message, .is_damaged = is_damaged};
}

// False at the end of the message, or at damage, which sets the flag.
ALWAYS_INLINE bool next_field(Field *field) {
  if (field->rest.begin == field->rest.end)
    return false;
  if (!read_field_head(&field->rest, field) || field_length(field) > slice_length(field->rest)) {
    *field->is_damaged = true;
    return false;
  }
  field->bytes = (Slice){field->rest.begin, field->rest.begin + field_length(field)};
  field->rest.begin = field->bytes.end;
  return true;
}

// The fields of a message that is a field itself.
static inline Field fields_in(const Field *field) {
  return fields_of(field->bytes, field->is_damaged);
}

// The last field of this number within `outer`. If there is none, one whose `number` is 0 and is empty.
Field field_find(const Field *outer, uint32_t number);

static inline double field_double(const Field *field) {
  double value;
  memcpy(&value, &field->value, sizeof value);
  return value;
}

typedef enum { WIRE_OK, WIRE_ENDED, WIRE_CUT, WIRE_DAMAGED } WireStatus;

// Takes a field's head off a window. The message ends at the offset `end`, or at UINT64_MAX with the input.
ALWAYS_INLINE WireStatus window_take_head(Window *window, uint64_t end, Field *field) {
  bool is_whole = window_need(window, (size_t)2 * LONGEST_VARINT);
  if (window_offset(window) == end || (end == UINT64_MAX && slice_length(window->unread) == 0))
    return WIRE_ENDED;
  if (!read_field_head(&window->unread, field))
    return is_whole ? WIRE_DAMAGED : WIRE_CUT;
  uint64_t offset = window_offset(window);
  return offset > end || field_length(field) > end - offset ? WIRE_DAMAGED : WIRE_OK;
}

// Takes the bytes that follow the head. They last until the window is used again.
ALWAYS_INLINE WireStatus window_take_bytes(Window *window, Field *field) {
  if (field_length(field) > LIMIT_EVENT_BYTES)
    return WIRE_DAMAGED;
  if (!window_need(window, field_length(field)))
    return WIRE_CUT;
  field->bytes = (Slice){window->unread.begin, window->unread.begin + field_length(field)};
  window->unread.begin = field->bytes.end;
  return WIRE_OK;
}
