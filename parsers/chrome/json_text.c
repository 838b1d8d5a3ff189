#include "parsers/chrome/json_text.h"

#include "base/number.h"
#include "parsers/chrome/json_cursor.h"

#include <ctype.h>

enum { UNICODE_ESCAPE_LENGTH = 6 };

static bool read_unicode_escape(const char *p, const char *end, uint32_t *unit) {
  if (end - p < UNICODE_ESCAPE_LENGTH || p[0] != '\\' || p[1] != 'u')
    return false;
  char digits[5] = "";
  for (int i = 0; i < 4; i++)
    if (!isxdigit((unsigned char)(digits[i] = p[2 + i])))
      return false;
  *unit = (uint32_t)strtoul(digits, NULL, 16);
  return true;
}

// Returns the end of the escape at `p`, or NULL if it is invalid.
static const char *add_escape(const char *p, const char *end, Buffer *out) {
  static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
  const char *letter = p + 1 < end && p[1] ? strchr(LETTERS, p[1]) : NULL;
  if (letter) {
    vec_push(out, MEANINGS[letter - LETTERS]);
    return p + 2;
  }
  uint32_t code_point, low;
  if (!read_unicode_escape(p, end, &code_point))
    return NULL;
  p += UNICODE_ESCAPE_LENGTH;
  if ((code_point & 0xFC00) == 0xD800 && read_unicode_escape(p, end, &low) && (low & 0xFC00) == 0xDC00) {
    code_point = 0x10000 + ((code_point & 0x3FF) << 10 | (low & 0x3FF));
    p += UNICODE_ESCAPE_LENGTH;
  }
  buffer_add_code_point(out, code_point);
  return p;
}

static bool has_control_bytes(Slice text) {
  bool found = false;
  for (const char *p = text.begin; p < text.end; p++)
    found |= (unsigned char)*p < ' ';
  return found;
}

static Defect add_string(Slice text, Buffer *out) {
  size_t start = out->count;
  bool is_clean = !has_control_bytes(text);
  for (const char *p = text.begin; p < text.end;) {
    const char *backslash = memchr(p, '\\', (size_t)(text.end - p));
    is_clean &= buffer_add_utf8(out, (Slice){p, backslash ? backslash : text.end});
    p = backslash ? add_escape(backslash, text.end, out) : text.end;
    if (!p) { // One invalid escape shows that the writer escaped nothing: the \n of C:\work\net is no
              // newline.
      out->count = start;
      buffer_add_utf8(out, text);
      return DEFECT_BAD_ESCAPE;
    }
  }
  return is_clean ? DEFECT_COUNT : DEFECT_BAD_BYTES;
}

static void add_respaced(Slice value, Buffer *out) {
  for (JsonCursor cursor = {value.begin, value.end, false}; json_skip_space(&cursor);) {
    const char *begin = cursor.p;
    if (*begin != '"' || json_skip_value(&cursor) != SCAN_OK)
      while (++cursor.p < cursor.end && (signed char)*cursor.p < 0)
        continue;
    buffer_add_utf8(out, (Slice){begin, cursor.p});
    if (*begin == ',' || *begin == ':')
      vec_push(out, ' ');
  }
}

Defect json_value_text(Slice value, Buffer *out) {
  if (slice_starts_with(value, "[") || slice_starts_with(value, "{")) {
    add_respaced(value, out);
    return DEFECT_COUNT;
  }
  return add_string(json_unquoted(value), out);
}

int64_t json_value_integer(Slice value) {
  value = json_unquoted(value);
  int64_t number;
  if (decimal_parse(value.begin, value.end, 0, &number))
    return number;
  if (slice_length(value) == 0 || !is_digit(*value.begin))
    return BLANK;
  char *end;
  uint64_t wide = strtoull(value.begin, &end, 0);
  return end == value.end ? (int64_t)wide : BLANK;
}
