#include "base/text.h"

#include <ctype.h>
#include <iconv.h>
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
  return slice_ends_with(slice_of(text), suffix);
}

static bool contains_ignoring_case(const char *text, Slice needle) {
  if (slice_length(needle) == 0)
    return true;
  const char firsts[] = {(char)tolower((unsigned char)*needle.begin),
                         (char)toupper((unsigned char)*needle.begin), '\0'};
  for (; (text = strpbrk(text, firsts)); text++)
    if (strncasecmp(text, needle.begin, slice_length(needle)) == 0)
      return true;
  return false;
}

bool contains_any(const char *text, const char *needles) {
  for (Slice rest = slice_of(needles), needle; slice_split(&rest, '|', &needle);)
    if (contains_ignoring_case(text, needle))
      return true;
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

locale_t use_utf8_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_utf8_locale);
  return uselocale(utf8_locale);
}

typedef enum { DECODE, ENCODE } Direction;

// Converts one character between UTF-8 and wchar_t, and lessens both sizes. Unlike mbrtowc, iconv does this
// with no locale installed.
static void convert(Direction direction, const void *in, size_t *in_size, void *out, size_t *out_size) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static iconv_t converters[2];
  pthread_mutex_lock(&lock);
  if (!converters[direction])
    converters[direction] =
        direction == DECODE ? iconv_open("WCHAR_T", "UTF-8") : iconv_open("UTF-8", "WCHAR_T");
  iconv(converters[direction], &(char *){(char *)in}, in_size, &(char *){out}, out_size);
  pthread_mutex_unlock(&lock);
}

// The length of the character at `p`, or 0 if there is none.
static size_t next_character(const char *p, size_t available, wchar_t *character) {
  *character = (unsigned char)*p;
  if ((signed char)*p >= 0)
    return *p != '\0';
  size_t left = available;
  convert(DECODE, p, &left, character, &(size_t){sizeof *character});
  return *character <= 0x10FFFF ? available - left : 0;
}

// Where no UTF-8 locale is installed, every character counts as one cell.
static size_t cells_of(wchar_t character) {
  if (character < 0x80)
    return 1;
  locale_t previous = use_utf8_locale();
  int cells = abs(wcwidth(character));
  uselocale(previous);
  return (size_t)cells;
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
    wchar_t character;
    size_t length = (signed char)*p > 0 ? 1 : next_character(p, (size_t)(bytes.end - p), &character);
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
  size_t room = sizeof bytes;
  convert(ENCODE, &(wchar_t){(wchar_t)code_point}, &(size_t){sizeof(wchar_t)}, bytes, &room);
  size_t length = sizeof bytes - room;
  if (code_point == 0 || length == 0)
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
    wchar_t character;
    size_t length = next_character(text + offset, strnlen(text + offset, 4), &character);
    size_t cells = length ? cells_of(character) : 1;
    if (width + cells > limit)
      break;
    width += cells;
    offset += length ? length : 1;
  }
  if (bytes)
    *bytes = offset;
  return width;
}
