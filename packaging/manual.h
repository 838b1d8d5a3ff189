// A program's commands and options, from which its man page and shell completions are written at build time.
#pragma once

#include "base/text.h"

typedef struct {
  const char *name, *value_name; // the second is NULL for a flag
  char letter;
  const char *help;
  const char *choices; // separated by spaces, or NULL
} ManualOption;

typedef struct {
  const char *name, *operands, *summary;
  const char *details, *examples; // lines; may be NULL
  Vec(ManualOption) options;
} ManualCommand;

// Text is borrowed. Until a command is named, the first one's options apply.
typedef struct {
  const char *name, *summary, *usage, *description, *exit_codes;
  Vec(ManualCommand) commands;
} Manual;

void add_man_page(Buffer *out, const Manual *manual);
void add_bash_completion(Buffer *out, const Manual *manual);
void add_zsh_completion(Buffer *out, const Manual *manual);

// Writes NAME.1, NAME.bash and _NAME in the current folder, frees the manual and returns an exit code.
int manual_publish(Manual *manual);
