// What the parsers of statements and of expressions share.
#pragma once

#include "workloads/engine/jit/script/tree.h"

typedef struct {
  const Token *next;
  Arena *arena;
  unsigned depth; // of the expression being parsed
  Error *error;
} Parser;

// Moves past the next token if it is one of the words, which are separated by spaces.
static inline bool take_token(Parser *parser, const char *words) {
  bool is_next = token_is_any(parser->next, words);
  parser->next += is_next;
  return is_next;
}

// Fails at the next token: either it is Python from outside the subset, or `wanted` should be there.
bool refuse_next(Parser *parser, const char *wanted);
bool require_token(Parser *parser, const char *symbol);
bool is_variable_name(const Token *token);

// Both give NULL on failure.
const Expression *parse_expression(Parser *parser);
const Expression *new_expression(Parser *parser, Expression expression);
