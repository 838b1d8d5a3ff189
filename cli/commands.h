// The table of commands, from which dispatch and help both come.
#pragma once

#include "cli/writers.h"

typedef struct Command {
  const char *name, *operands, *summary;
  const char *details, *examples; // lines of help
  unsigned option_groups, formats;
  Format default_format; // away from a terminal
  Answer *answer;
  WriteResult *write;
} Command;

enum {
  LISTS = TAKES_BASICS | TAKES_FORMAT | TAKES_ROWS | TAKES_STEPS,
  ADDS_UP = LISTS | TAKES_WITHIN | TAKES_PER_STEP | TAKES_BY | TAKES_KEYS,
};

// Each is in a file of cli/commands/, and ends with a row that has no name.
extern const Command TABLE_COMMANDS[], ADVICE_COMMANDS[], COMPARE_COMMANDS[], SHARE_COMMANDS[];
#define DEFAULT_COMMAND TABLE_COMMANDS

typedef struct {
  const char *title;
  const Command *commands;
} CommandFamily;

enum { COMMAND_FAMILY_COUNT = 4 };
extern const CommandFamily COMMAND_FAMILIES[COMMAND_FAMILY_COUNT];

// NULL if there is none.
const Command *command_named(const char *name);
// Appends them all, with commas between.
void add_command_names(Buffer *out);
