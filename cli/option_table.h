// Options as rows of a table, from which parsing, help, man pages and completions all come.
#pragma once

#include "base/choices.h"

typedef enum {
  VALUE_FLAG,
  VALUE_TEXT,
  VALUE_LIST,
  VALUE_TEXTS,
  VALUE_COUNT,
  VALUE_NUMBER,
  VALUE_PATTERN
} ValueType;

typedef struct {
  const char *name, *value_name;
  char letter;
  unsigned group; // a bit; each command takes some of the groups
  ValueType type;
  size_t offset; // in the program's struct of values
  const char *help;
} OptionInfo;

typedef struct {
  const OptionInfo *options;
  size_t count; // 64 at most
} OptionTable;

// All zeros is none. The caller frees the operands, which point into argv.
typedef struct {
  Strings operands;
  uint64_t given; // a bit for each row
} Arguments;

bool option_table_parse(OptionTable table, int argc, char **argv, void *values, Arguments *arguments,
                        Error *error);
// Fails if an option was given that is in none of the groups.
bool option_table_check(OptionTable table, const Arguments *arguments, unsigned groups, const char *command,
                        Error *error);
void option_table_free(OptionTable table, void *values);

// The start of the option's line of help, up to its description.
void add_option_usage(Buffer *out, const OptionInfo *option);
