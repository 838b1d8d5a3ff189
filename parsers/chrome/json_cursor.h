// Finds where JSON values end, one byte at a time, and forgives what profilers get wrong: bare words,
// keys with no value, stray commas, control bytes and invalid escapes.
#pragma once

#include "base/text.h"

typedef enum {
  SCAN_OK,
  SCAN_NEEDS_MORE, // the text ended first
  SCAN_DAMAGED,
  SCAN_TOO_DEEP,
} ScanStatus;

typedef struct {
  const char *p, *end;
  bool forgave; // something was read that is not JSON
} JsonCursor;

// Moves to the next byte that is not white space. False at the end of the text.
static inline bool json_skip_space(JsonCursor *cursor) {
  while (cursor->p < cursor->end && is_space(*cursor->p))
    cursor->p++;
  return cursor->p < cursor->end;
}

ScanStatus json_skip_value(JsonCursor *cursor);
// From the end of a member's value to the brace that closes its object.
ScanStatus json_skip_members(JsonCursor *cursor);
// Reads `"key":` and stops at the value. `key` is without its quotes.
ScanStatus json_read_key(JsonCursor *cursor, Slice *key);
// From an object's opening brace or the end of a value, moves to the next key or the closing brace.
ScanStatus json_next_member(JsonCursor *cursor, bool is_first);

static inline Slice json_unquoted(Slice value) {
  return slice_length(value) >= 2 && *value.begin == '"' ? (Slice){value.begin + 1, value.end - 1} : value;
}

// A run of NULs is what a crash leaves where data should be.
static inline bool has_zeroed_bytes(Slice text) {
  return memmem(text.begin, slice_length(text), "\0\0", 2) != NULL;
}
