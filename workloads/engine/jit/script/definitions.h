// Finds the functions, classes and methods of a file by their lines, without parsing the rest.
#pragma once

#include "workloads/engine/jit/script/tokens.h"

// The lines of a file, or those under a `def` or a `class`.
typedef struct {
  const Token *first;
  unsigned indent, least_indent; // of its own statements; of any line in it
} Body;

Body file_body(const Tokens *tokens);
Body body_under(const Token *header);
const Token *next_line(const Token *token);

// For a walk over the first token of each line, nested ones too.
static inline bool is_in_body(const Token *line, Body body) {
  return line->kind != TOKEN_FILE_END && line->indent >= body.least_indent;
}

// The body's last `def` or `class`, as `keyword` says, of that name; or NULL.
const Token *find_definition(Body body, const char *keyword, Slice name);

// What to compile: a function, or a method and its class.
typedef struct {
  const Token *function, *module;
} Entry;

// As script_compile describes.
bool find_entry(const Tokens *tokens, const char *name, Entry *entry, Error *error);
