#include "base/text.h"

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>
#include <wchar.h>

bool slice_equals_ignoring_case(Slice slice, const char *text) {
  return slice_length(slice) == strlen(text) && strncasecmp(slice.begin, text, slice_length(slice)) == 0;
}

Slice slice_trim(Slice slice) {
  while (slice.begin < slice.end && is_space(*slice.begin))
    slice.begin++;
  while (slice.begin < slice.end && is_space(slice.end[-1]))
    slice.end--;
  return slice;
}

Slice slice_visible(Slice slice) {
  slice.begin += slice_starts_with(slice, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  return slice_trim(slice);
}

bool slice_split(Slice *rest, char separator, Slice *piece) {
  if (!rest->begin)
    return false;
  const char *found = memchr(rest->begin, separator, slice_length(*rest));
  *piece = (Slice){rest->begin, found ? found : rest->end};
  *rest = found ? (Slice){found + 1, rest->end} : (Slice){0};
  return true;
}

bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool contains_any(const char *text, const char *needles) {
  char needle[64];
  for (Slice rest = slice_of(needles), piece; slice_split(&rest, '|', &piece);) {
    snprintf(needle, sizeof needle, "%.*s", (int)slice_length(piece), piece.begin);
    if (strcasestr(text, needle))
      return true;
  }
  return false;
}

int compare_text(const char *a, const char *b) {
  return a && b ? strcmp(a, b) : !b - !a;
}

int compare_naturally(const char *a, const char *b) {
  return a && b ? strverscmp(a, b) : !b - !a;
}

char *text_copy(const char *text) {
  size_t size = strlen(text) + 1;
  return memcpy(NEW_ARRAY(char, size), text, size);
}

void buffer_repeat(Buffer *buffer, char c, size_t count) {
  vec_reserve(buffer, buffer->count + count + 1);
  memset(buffer->items + buffer->count, c, count);
  buffer->count += count;
}

void buffer_add_reversed(Buffer *buffer, const char *text, char separator) {
  for (const char *end = text + strlen(text), *before = end; before; end = before) {
    before = memrchr(text, separator, (size_t)(end - text));
    buffer_add_slice(buffer, (Slice){before ? before + 1 : text, end});
    buffer_repeat(buffer, separator, before != NULL);
  }
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  char *text;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0)
    memory_exhausted();
  buffer_append(buffer, text, (size_t)length);
  free(text);
}

const char *buffer_text(Buffer *buffer) {
  vec_reserve(buffer, buffer->count + 1);
  buffer->items[buffer->count] = '\0';
  return buffer->items;
}

Slice buffer_slice(Buffer *buffer) {
  const char *text = buffer_text(buffer);
  return (Slice){text, text + buffer->count};
}

static locale_t utf8_locale;

static void load_utf8_locale(void) {
  utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

// Text is UTF-8 whatever the user's locale. Returns the locale to restore.
static locale_t use_utf8(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_utf8_locale);
  return uselocale(utf8_locale);
}

// The length of the character at `p`, or 0 if there is none; `width` gets its terminal cells.
static size_t next_character(const char *p, size_t available, int *width) {
  *width = 1;
  if ((signed char)*p >= 0)
    return *p != '\0';
  locale_t previous = use_utf8();
  wchar_t character = 0;
  size_t length = mbrtowc(&character, p, available, &(mbstate_t){0});
  *width = abs(wcwidth(character));
  uselocale(previous);
  return length <= 4 && character <= 0x10FFFF ? length : 0;
}

const char *buffer_set_path(Buffer *buffer, const char *folder, const char *name) {
  buffer->count = 0;
  buffer_printf(buffer, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
  return buffer_text(buffer);
}

bool buffer_add_utf8(Buffer *buffer, Slice bytes) {
  bool valid = true;
  const char *copied = bytes.begin;
  for (const char *p = bytes.begin; p < bytes.end;) {
    int width;
    size_t length = (signed char)*p > 0 ? 1 : next_character(p, (size_t)(bytes.end - p), &width);
    p += length;
    if (length == 0) {
      buffer_add_slice(buffer, (Slice){copied, p});
      buffer_add(buffer, REPLACEMENT_CHARACTER);
      copied = ++p;
      valid = false;
    }
  }
  buffer_add_slice(buffer, (Slice){copied, bytes.end});
  return valid;
}

void buffer_add_code_point(Buffer *buffer, uint32_t code_point) {
  char bytes[MB_LEN_MAX];
  locale_t previous = use_utf8();
  size_t length = wcrtomb(bytes, (wchar_t)code_point, &(mbstate_t){0});
  uselocale(previous);
  if (code_point == 0 || length > sizeof bytes)
    buffer_add(buffer, REPLACEMENT_CHARACTER);
  else
    buffer_append(buffer, bytes, length);
}

void buffer_add_printable(Buffer *buffer, const char *text) {
  for (const unsigned char *p = (const unsigned char *)text; *p; p++) {
    bool is_c1_control = p[0] == 0xC2 && p[1] >= 0x80 && p[1] < 0xA0;
    if (*p == '\n' || *p == '\t' || *p == '\r')
      buffer_add(buffer, *p == '\n' ? "\\n" : *p == '\t' ? "\\t" : "\\r");
    else if (*p < ' ' || *p == 0x7F || is_c1_control)
      buffer_printf(buffer, "\\x%02x", is_c1_control ? *++p : *p);
    else
      vec_push(buffer, (char)*p);
  }
}

size_t text_width(const char *text, size_t limit, size_t *bytes) {
  size_t width = 0, offset = 0;
  while (text[offset]) {
    int cells;
    size_t length = next_character(text + offset, strnlen(text + offset, 4), &cells);
    if (width + (size_t)cells > limit)
      break;
    width += (size_t)cells;
    offset += length ? length : 1;
  }
  if (bytes)
    *bytes = offset;
  return width;
}
