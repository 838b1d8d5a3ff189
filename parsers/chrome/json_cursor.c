#include "parsers/chrome/json_cursor.h"

#include "base/number.h"
#include "model/limits.h"

static ScanStatus skip_string(JsonCursor *cursor) {
  for (const char *p = cursor->p + 1; p < cursor->end; p++) {
    if (*p == '"') {
      cursor->p = p + 1;
      return SCAN_OK;
    }
    if (*p == '\0' && p[-1] == '\0')
      return SCAN_DAMAGED;
    p += *p == '\\';
  }
  return SCAN_NEEDS_MORE;
}

static bool is_json_scalar(Slice word) {
  const char *p = word.begin;
  while (p < word.end && (is_digit(*p) || *p == '.' || *p == '-' || *p == '+' || (*p | ' ') == 'e'))
    p++;
  return (p == word.end && is_digit(p[-1])) || slice_equals(word, "null") || slice_equals(word, "true") ||
         slice_equals(word, "false");
}

// A number, a literal, or anything else up to the next delimiter.
static ScanStatus skip_word(JsonCursor *cursor) {
  const char *p = cursor->p;
  for (; p < cursor->end && *p != ',' && *p != '}' && *p != ']' && *p != '\n'; p++)
    if (*p == '"' || *p == '{' || *p == '[' || *p == '\0')
      return SCAN_DAMAGED;
  if (p >= cursor->end)
    return SCAN_NEEDS_MORE;
  Slice word = slice_trim((Slice){cursor->p, p});
  cursor->forgave |= slice_length(word) == 0 || !is_json_scalar(word);
  cursor->p = word.end;
  return SCAN_OK;
}

ScanStatus json_read_key(JsonCursor *cursor, Slice *key) {
  const char *quote = cursor->p;
  ScanStatus status = *quote == '"' ? skip_string(cursor) : SCAN_DAMAGED;
  if (status != SCAN_OK)
    return status;
  *key = (Slice){quote + 1, cursor->p - 1};
  if (!json_skip_space(cursor))
    return SCAN_NEEDS_MORE;
  if (*cursor->p != ':')
    return SCAN_DAMAGED;
  cursor->p++;
  return json_skip_space(cursor) ? SCAN_OK : SCAN_NEEDS_MORE;
}

static ScanStatus next_item(JsonCursor *cursor, char closer, bool is_first) {
  int commas = 0;
  for (; json_skip_space(cursor) && *cursor->p == ','; cursor->p++)
    commas++;
  if (cursor->p >= cursor->end)
    return SCAN_NEEDS_MORE;
  int expected = !is_first && *cursor->p != closer;
  cursor->forgave |= commas > expected;
  return commas < expected ? SCAN_DAMAGED : SCAN_OK;
}

ScanStatus json_next_member(JsonCursor *cursor, bool is_first) {
  return next_item(cursor, '}', is_first);
}

typedef struct {
  char closers[LIMIT_JSON_DEPTH];
  size_t depth;
  bool just_opened;
} Nesting;

// Skips a scalar, or steps into an object or array.
static ScanStatus enter_value(JsonCursor *cursor, Nesting *nesting) {
  char first = *cursor->p;
  nesting->just_opened = first == '{' || first == '[';
  if (!nesting->just_opened)
    return first == '"' ? skip_string(cursor) : skip_word(cursor);
  if (nesting->depth == LIMIT_JSON_DEPTH)
    return SCAN_TOO_DEEP;
  nesting->closers[nesting->depth++] = first == '{' ? '}' : ']';
  cursor->p++;
  return SCAN_OK;
}

static ScanStatus leave_all(JsonCursor *cursor, Nesting *nesting) {
  ScanStatus status = SCAN_OK;
  while (status == SCAN_OK && nesting->depth > 0) {
    char closer = nesting->closers[nesting->depth - 1];
    if ((status = next_item(cursor, closer, nesting->just_opened)) != SCAN_OK)
      break;
    Slice key;
    if (*cursor->p == closer) {
      cursor->p++;
      nesting->depth--;
      nesting->just_opened = false;
    } else if (closer == ']' || (status = json_read_key(cursor, &key)) == SCAN_OK) {
      status = enter_value(cursor, nesting);
    }
  }
  return status;
}

ScanStatus json_skip_value(JsonCursor *cursor) {
  if (cursor->p >= cursor->end)
    return SCAN_NEEDS_MORE;
  Nesting nesting;
  nesting.depth = 0;
  ScanStatus status = enter_value(cursor, &nesting);
  return status == SCAN_OK ? leave_all(cursor, &nesting) : status;
}

ScanStatus json_skip_members(JsonCursor *cursor) {
  ScanStatus status = leave_all(cursor, &(Nesting){.closers = "}", .depth = 1});
  cursor->p -= status == SCAN_OK;
  return status;
}
