#pragma once

#include "analyzers/cli/commands.h"

// A command's help; with `lists_commands`, as the program's own.
void add_help(Buffer *out, const Command *command, bool lists_commands);
// Appends the command's formats, with a separator between them.
void add_format_names(Buffer *out, const Command *command, const char *separator);
