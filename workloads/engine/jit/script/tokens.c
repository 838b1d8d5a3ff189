#include "workloads/engine/jit/script/tokens.h"

#include "base/number.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
  Slice rest;
  unsigned line, column;
  unsigned width; // the column, with tabs expanded
} Cursor;

void error_set_at(Error *error, const Token *token, const char *format, ...) {
  char message[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  error_set(error, "%u:%u: %s", token->line, token->column + 1, message);
}

bool token_is_any(const Token *token, const char *words) {
  for (Slice rest = slice_of(words), word; slice_split(&rest, ' ', &word);)
    if (token_is_slice(token, word))
      return true;
  return false;
}

// 0 past the end.
static char peek(const Cursor *cursor, size_t ahead) {
  return ahead < slice_length(cursor->rest) ? cursor->rest.begin[ahead] : (char)0;
}

static bool at_end(const Cursor *cursor) {
  return cursor->rest.begin == cursor->rest.end;
}

static bool at_line_break(const Cursor *cursor) {
  return peek(cursor, 0) == '\n' || peek(cursor, 0) == '\r';
}

// By one byte, or by one line break of any style.
static void advance(Cursor *cursor) {
  enum { TAB_WIDTH = 8 };
  if (at_line_break(cursor)) {
    cursor->rest.begin += slice_starts_with(cursor->rest, "\r\n") ? 2 : 1;
    *cursor = (Cursor){.rest = cursor->rest, .line = cursor->line + 1};
  } else if (!at_end(cursor)) {
    char c = *cursor->rest.begin++;
    bool starts_character = (c & 0xC0) != 0x80;
    cursor->column += starts_character;
    cursor->width += c == '\t' ? TAB_WIDTH - cursor->width % TAB_WIDTH : starts_character;
  }
}

static void advance_by(Cursor *cursor, size_t count) {
  while (count-- > 0)
    advance(cursor);
}

// Code that was copied from a web page has no-break spaces.
static bool at_no_break_space(const Cursor *cursor) {
  return slice_starts_with(cursor->rest, "\xC2\xA0");
}

static void skip_blanks(Cursor *cursor) {
  for (bool in_comment = false; !at_end(cursor) && !at_line_break(cursor);) {
    char c = peek(cursor, 0);
    in_comment |= c == '#';
    if (in_comment || c == ' ' || c == '\t' || c == '\f')
      advance(cursor);
    else if (at_no_break_space(cursor) || (c == '\\' && (peek(cursor, 1) == '\n' || peek(cursor, 1) == '\r')))
      advance_by(cursor, 2);
    else
      return;
  }
}

static bool at_name(const Cursor *cursor) {
  unsigned char c = (unsigned char)peek(cursor, 0);
  return isalnum(c) || c == '_' || (c >= 0x80 && !at_no_break_space(cursor));
}

static void skip_number(Cursor *cursor) {
  while (at_name(cursor) || peek(cursor, 0) == '.') {
    bool has_sign =
        tolower((unsigned char)peek(cursor, 0)) == 'e' && (peek(cursor, 1) == '-' || peek(cursor, 1) == '+');
    advance_by(cursor, has_sign ? 2 : 1);
  }
}

static bool skip_string(Cursor *cursor) {
  char mark = peek(cursor, 0), quote[] = {mark, mark, mark, 0};
  bool is_long = slice_starts_with(cursor->rest, quote);
  quote[is_long ? 3 : 1] = 0;
  advance_by(cursor, strlen(quote));
  while (!slice_starts_with(cursor->rest, quote)) {
    if (at_end(cursor) || (!is_long && at_line_break(cursor)))
      return false;
    advance_by(cursor, peek(cursor, 0) == '\\' ? 2 : 1);
  }
  advance_by(cursor, strlen(quote));
  return true;
}

static void skip_symbol(Cursor *cursor) {
  static const char *const LONG_SYMBOLS[] = {"**=", "//=", "**", "//", "<<", ">>", "<=", ">=", "==",
                                             "!=",  "->",  "+=", "-=", "*=", "/=", "%=", "@=", ":="};
  size_t i = 0;
  while (i < COUNT_OF(LONG_SYMBOLS) && !slice_starts_with(cursor->rest, LONG_SYMBOLS[i]))
    i++;
  advance_by(cursor, i < COUNT_OF(LONG_SYMBOLS) ? strlen(LONG_SYMBOLS[i]) : 1);
}

static bool read_token(Cursor *cursor, Token *token, Error *error) {
  if (is_digit(peek(cursor, 0)) || (peek(cursor, 0) == '.' && is_digit(peek(cursor, 1)))) {
    token->kind = TOKEN_NUMBER;
    skip_number(cursor);
  } else {
    while (at_name(cursor))
      advance(cursor);
    token->text.end = cursor->rest.begin;
    bool is_name = slice_length(token->text) > 0;
    bool is_string = (peek(cursor, 0) == '"' || peek(cursor, 0) == '\'') &&
                     (!is_name || token_is_any(token, "r R b f F u rb br rf fr"));
    token->kind = is_string ? TOKEN_STRING : is_name ? TOKEN_NAME : TOKEN_SYMBOL;
    if (is_string && !skip_string(cursor))
      return fail_at(error, token, "this string is never closed");
    if (!is_string && !is_name && !peek(cursor, 0))
      return fail_at(error, token, "this is binary data or UTF-16, not Python; save the file as UTF-8");
    if (token->kind == TOKEN_SYMBOL)
      skip_symbol(cursor);
  }
  token->text.end = cursor->rest.begin;
  return true;
}

bool tokenize(Slice source, Tokens *tokens, Error *error) {
  source.begin += slice_starts_with(source, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  Cursor cursor = {.rest = source, .line = 1};
  size_t open_brackets = 0;
  for (Token outermost = {0};;) {
    skip_blanks(&cursor);
    bool in_statement = tokens->count > 0 && vec_last(tokens).kind != TOKEN_LINE_END;
    Token token = {TOKEN_LINE_END,
                   {cursor.rest.begin, cursor.rest.begin},
                   cursor.line,
                   cursor.column,
                   in_statement ? vec_last(tokens).indent : cursor.width};
    if (at_end(&cursor) || at_line_break(&cursor)) {
      if (in_statement && open_brackets == 0)
        vec_push(tokens, token);
      if (at_end(&cursor)) {
        token.kind = TOKEN_FILE_END;
        token.indent = 0;
        vec_push(tokens, token);
        return open_brackets == 0 || fail_at(error, &outermost, "this bracket is never closed");
      }
      advance(&cursor);
      continue;
    }
    if (!read_token(&cursor, &token, error))
      return false;
    vec_push(tokens, token);
    if (token_is_any(&token, "( [ {") && open_brackets++ == 0)
      outermost = token;
    else if (token_is_any(&token, ") ] }") && open_brackets-- == 0)
      return fail_at(error, &token, "this bracket closes nothing");
  }
}
