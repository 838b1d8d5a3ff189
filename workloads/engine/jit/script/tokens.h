// Python source as tokens. Any Python will do, since the file may hold much besides the one function.
#pragma once

#include "base/error.h"

typedef enum {
  TOKEN_NAME,
  TOKEN_NUMBER,
  TOKEN_STRING,
  TOKEN_SYMBOL,
  TOKEN_LINE_END,
  TOKEN_FILE_END
} TokenKind;

typedef struct {
  TokenKind kind;
  Slice text;
  unsigned line, column; // from 1 and from 0, as Python counts
  unsigned indent;       // of the statement's first line
} Token;

typedef Vec(Token) Tokens;

// Each statement ends with a TOKEN_LINE_END, and the last token is a TOKEN_FILE_END.
bool tokenize(Slice source, Tokens *tokens, Error *error);

// Sets the message, after "LINE:COLUMN: ".
void error_set_at(Error *error, const Token *token, const char *format, ...) PRINTF_LIKE(3);
#define fail_at(error, token, ...) (error_set_at((error), (token), __VA_ARGS__), false)
// For "%.*s".
#define TOKEN_TEXT(token) (int)slice_length((token)->text), (token)->text.begin

static inline bool token_is(const Token *token, const char *text) {
  return slice_equals(token->text, text);
}

static inline bool token_is_slice(const Token *token, Slice text) {
  return slice_length(text) == slice_length(token->text) &&
         memcmp(text.begin, token->text.begin, slice_length(text)) == 0;
}

// Whether the token is one of the words, which are separated by spaces.
bool token_is_any(const Token *token, const char *words);
