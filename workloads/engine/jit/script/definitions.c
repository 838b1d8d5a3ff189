#include "workloads/engine/jit/script/definitions.h"

const Token *next_line(const Token *token) {
  while (token->kind != TOKEN_FILE_END && token->kind != TOKEN_LINE_END)
    token++;
  return token + (token->kind == TOKEN_LINE_END);
}

Body file_body(const Tokens *tokens) {
  return (Body){tokens->items, tokens->items->indent, 0};
}

Body body_under(const Token *header) {
  const Token *first = next_line(header);
  return (Body){first, first->indent, header->indent + 1};
}

static bool defines(Body body, const Token *line, const char *keyword) {
  return line->indent <= body.indent && token_is(line, keyword) && line[1].kind == TOKEN_NAME;
}

const Token *find_definition(Body body, const char *keyword, Slice name) {
  const Token *found = NULL;
  for (const Token *line = body.first; is_in_body(line, body); line = next_line(line))
    if (defines(body, line, keyword) && token_is_slice(line + 1, name))
      found = line;
  return found;
}

static Entry method_of(const Token *module, const char *name) {
  return (Entry){module ? find_definition(body_under(module), "def", slice_of(name)) : NULL, module};
}

static Entry entry_named(Body file, const char *name) {
  const char *dot = strchr(name, '.');
  const Token *function = find_definition(file, "def", slice_of(name));
  return function ? (Entry){function, NULL}
                  : method_of(find_definition(file, "class", dot ? (Slice){name, dot} : slice_of(name)),
                              dot ? dot + 1 : "forward");
}

typedef struct {
  size_t count;
  Entry last;
} Candidates;

static void add_candidate(Candidates *candidates, Entry entry) {
  *candidates = (Candidates){candidates->count + 1, entry};
}

bool find_entry(const Tokens *tokens, const char *name, Entry *entry, Error *error) {
  Body file = file_body(tokens);
  Buffer names = {0};
  Candidates functions = {0}, decorated = {0}, modules = {0};
  bool is_decorated = false;
  for (const Token *line = file.first; is_in_body(line, file); line = next_line(line)) {
    Entry found = defines(file, line, "def")     ? (Entry){line, NULL}
                  : defines(file, line, "class") ? method_of(line, "forward")
                                                 : (Entry){0};
    if (found.function) {
      buffer_printf(&names, "%s%.*s", names.count ? ", " : "", TOKEN_TEXT(line + 1));
      add_candidate(found.module ? &modules : &functions, found);
    }
    if (found.function && is_decorated)
      add_candidate(&decorated, found);
    is_decorated &= token_is(line, "@");
    for (const Token *token = line; token_is(line, "@") && token->kind < TOKEN_LINE_END; token++)
      is_decorated |= token_is(token, "script");
  }
  *entry = name                   ? entry_named(file, name)
           : functions.count == 1 ? functions.last
           : decorated.count == 1 ? decorated.last
           : modules.count == 1   ? modules.last
                                  : (Entry){0};
  if (!entry->function && names.count == 0)
    error_set_at(error, tokens->items,
                 "the file defines no function outside a class, and no class with a forward method");
  else if (!entry->function && name)
    error_set_at(error, tokens->items, "no function is named '%s'; the file has %s", name,
                 buffer_text(&names));
  else if (!entry->function)
    error_set_at(error, tokens->items, "name the function to compile; the file has %s", buffer_text(&names));
  vec_free(&names);
  return entry->function;
}
