#include "parsers/rocprof/json_walk.h"

#include "base/number.h"
#include "model/limits.h"
#include "parsers/chrome/json_cursor.h"
#include "parsers/chrome/json_text.h"

// Commas and colons say nothing that the order of the tokens does not.
bool walk_has_more(JsonWalk *walk) {
  Slice *unread = &walk->window.unread;
  while (walk_is_sound(walk) && window_need(&walk->window, 1)) {
    if (!is_space(*unread->begin) && *unread->begin != ',' && *unread->begin != ':')
      return true;
    unread->begin++;
  }
  return false;
}

// The first byte of the next token, or NUL at a fault.
static inline char peek(JsonWalk *walk) {
  if (!walk_has_more(walk)) {
    walk->is_cut = !walk->is_damaged;
    return '\0';
  }
  walk->is_damaged = *walk->window.unread.begin == '\0';
  return *walk->window.unread.begin;
}

static bool is_bracket(char c) {
  return c == '{' || c == '[' || c == '}' || c == ']';
}

// The end of a string with no escape, or of a whole number; else NULL. Nearly all tokens are such.
static inline const char *end_of_plain_token(const char *p) {
  if (*p == '"') {
    p += 1 + strcspn(p + 1, "\"\\");
    return *p == '"' ? p + 1 : NULL;
  }
  const char *first = p;
  while (is_digit(*p))
    p++;
  return p > first && (*p == ',' || *p == '}') ? p : NULL;
}

static Slice take_any_scalar(JsonWalk *walk) {
  Slice *unread = &walk->window.unread;
  for (bool may_grow = true;; may_grow = window_need(&walk->window, 2 * slice_length(*unread))) {
    JsonCursor cursor = {unread->begin, unread->end, false};
    ScanStatus status = json_skip_value(&cursor);
    if (status == SCAN_OK && cursor.p > unread->begin && cursor.p < cursor.end) {
      Slice token = {unread->begin, cursor.p};
      unread->begin = cursor.p;
      return token;
    }
    walk->is_damaged =
        (status != SCAN_NEEDS_MORE && cursor.p < cursor.end) || slice_length(*unread) > LIMIT_EVENT_BYTES;
    walk->is_cut = !walk->is_damaged && !may_grow;
    if (!walk_is_sound(walk))
      return slice_of("");
  }
}

static inline Slice take_scalar(JsonWalk *walk) {
  Slice token = {walk->window.unread.begin, end_of_plain_token(walk->window.unread.begin)};
  if (!token.end)
    return take_any_scalar(walk);
  walk->window.unread.begin = token.end;
  return token;
}

void walk_skip(JsonWalk *walk) {
  int64_t depth = 0;
  do {
    char first = peek(walk);
    if (is_bracket(first))
      walk->window.unread.begin++;
    else if (first)
      take_scalar(walk);
    depth += (first == '{' || first == '[') - (first == '}' || first == ']');
  } while (depth > 0 && walk_is_sound(walk));
  walk->is_damaged |= depth < 0;
}

bool walk_enter(JsonWalk *walk, char bracket) {
  if (peek(walk) != bracket) {
    walk_skip(walk);
    return false;
  }
  walk->window.unread.begin++;
  return true;
}

static bool stays_inside(JsonWalk *walk, char closing) {
  char first = peek(walk);
  walk->window.unread.begin += first == closing;
  return first != closing && first != '\0';
}

bool walk_item(JsonWalk *walk) {
  return stays_inside(walk, ']');
}

bool walk_member(JsonWalk *walk) {
  if (!stays_inside(walk, '}'))
    return false;
  walk->is_damaged = *walk->window.unread.begin != '"';
  if (!walk->is_damaged)
    walk->key = json_unquoted(take_scalar(walk));
  return walk_is_sound(walk);
}

static Slice take_value(JsonWalk *walk) {
  char first = peek(walk);
  if (first && !is_bracket(first))
    return take_scalar(walk);
  walk_skip(walk);
  return slice_of("");
}

int64_t walk_integer(JsonWalk *walk) {
  return json_value_integer(take_value(walk));
}

Slice walk_text(JsonWalk *walk) {
  walk->text.count = 0;
  json_value_text(take_value(walk), &walk->text);
  return buffer_slice(&walk->text);
}

void walk_free(JsonWalk *walk) {
  window_free(&walk->window);
  vec_free(&walk->text);
}
