// Views of text, a growing text buffer, and UTF-8.
#pragma once

#include "base/memory.h"

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

// Borrowed bytes, not terminated.
typedef struct {
  const char *begin, *end;
} Slice;

static inline Slice slice_of(const char *text) {
  return (Slice){text, text + strlen(text)};
}

static inline size_t slice_length(Slice slice) {
  return (size_t)(slice.end - slice.begin);
}

static inline bool slice_starts_with(Slice slice, const char *prefix) {
  return slice_length(slice) >= strlen(prefix) && memcmp(slice.begin, prefix, strlen(prefix)) == 0;
}

static inline bool slice_ends_with(Slice slice, const char *suffix) {
  size_t length = strlen(suffix);
  return slice_length(slice) >= length && memcmp(slice.end - length, suffix, length) == 0;
}

static inline bool slice_equals(Slice slice, const char *text) {
  return slice_length(slice) == strlen(text) && slice_starts_with(slice, text);
}

static inline const char *slice_find(Slice slice, const char *needle) {
  return memmem(slice.begin, slice_length(slice), needle, strlen(needle));
}

static inline bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool is_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

bool slice_equals_ignoring_case(Slice slice, const char *text);
Slice slice_trim(Slice slice);
// The same, and without a byte order mark.
Slice slice_visible(Slice slice);
// Takes the text before the next `separator` off `rest`. False once all of it has been taken.
bool slice_split(Slice *rest, char separator, Slice *piece);
bool ends_with(const char *text, const char *suffix);
// Whether `text` holds one of the `|`-separated `needles`, in any letter case.
bool contains_any(const char *text, const char *needles);
// Orders like strcmp, with NULL first.
int compare_text(const char *a, const char *b);
// The same, but runs of digits compare as numbers: rank2 comes before rank10.
int compare_naturally(const char *a, const char *b);
char *text_copy(const char *text);

static inline const char *plural(size_t count) {
  return count == 1 ? "" : "s";
}

typedef Vec(char) Buffer;

static inline void buffer_append(Buffer *buffer, const char *bytes, size_t length) {
  vec_reserve(buffer, buffer->count + length + 1);
  memcpy(buffer->items + buffer->count, bytes, length);
  buffer->count += length;
}

static inline void buffer_add(Buffer *buffer, const char *text) {
  buffer_append(buffer, text, strlen(text));
}

static inline void buffer_add_slice(Buffer *buffer, Slice slice) {
  buffer_append(buffer, slice.begin, slice_length(slice));
}

void buffer_repeat(Buffer *buffer, char c, size_t count);
// Appends the pieces of `text` in the opposite order.
void buffer_add_reversed(Buffer *buffer, const char *text, char separator);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
// Both stay valid until the buffer changes.
const char *buffer_text(Buffer *buffer);
Slice buffer_slice(Buffer *buffer);
// Replaces the contents with the path of `name` in `folder`, and returns them as text.
const char *buffer_set_path(Buffer *buffer, const char *folder, const char *name);

// Appends `bytes` with U+FFFD for each NUL and each byte that is not UTF-8. False if there was one.
bool buffer_add_utf8(Buffer *buffer, Slice bytes);
void buffer_add_code_point(Buffer *buffer, uint32_t code_point);
// Appends `text` with control characters spelled out (\n, \x1b), so that a terminal shows them.
void buffer_add_printable(Buffer *buffer, const char *text);
// Switches this thread to a UTF-8 locale, if one is installed. Returns the one to give back to uselocale.
locale_t use_utf8_locale(void);
// The terminal cells that the longest prefix of at most `limit` cells takes; `bytes` gets its length.
size_t text_width(const char *text, size_t limit, size_t *bytes);

// Whether a spreadsheet would run the text as a formula, once any leading apostrophes are gone. CSV cells of
// this kind get one more apostrophe when written, and lose it when read.
static inline bool looks_like_formula(const char *text) {
  while (*text == '\'')
    text++;
  return *text == '=' || *text == '+' || *text == '-' || *text == '@' || *text == '\t' || *text == '\r';
}
