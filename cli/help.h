#pragma once

#include "cli/commands.h"

// The man page has these too.
#define HELP_SUMMARY "turns profiler traces and tables into exact timings, diffs and a regression gate"
#define HELP_USAGE "tracecsv [COMMAND] [OPTION...] [INPUT...]"
#define HELP_INPUTS                                                                                        \
  "An INPUT is a trace (PyTorch, JAX, Nsight Systems, Perfetto, rocprof), a printed profiler table or a\n" \
  "timings CSV, plain or compressed; a folder or an archive of traces; or standard input ('-', or none).\n"
#define HELP_EXIT_CODES "0 done, 1 regression, 2 error, 3 an input is incomplete, 4 suspected regression."

// A command's help; with `lists_commands`, as the program's own.
void add_help(Buffer *out, const Command *command, bool lists_commands);
// Appends the command's formats, with a separator between them.
void add_format_names(Buffer *out, const Command *command, const char *separator);
// Appends a line with the keys for --by, if the command takes them.
void add_key_help(Buffer *out, const Command *command);
