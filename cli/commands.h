// The table of commands, from which dispatch and help both come.
#pragma once

#include "cli/options.h"

typedef enum {
  EXIT_DONE = 0,
  EXIT_REGRESSED = 1,
  EXIT_ERROR = 2,
  EXIT_INCOMPLETE = 3,
  EXIT_SUSPECT = 4,
} ExitCode;

// On EXIT_ERROR, `error` says why.
typedef ExitCode RunCommand(const Options *options, Error *error);

typedef struct Command {
  const char *name, *operands, *summary;
  const char *details, *examples; // lines of help
  unsigned option_groups, formats;
  Format default_format; // away from a terminal
  RunCommand *run;
  const Analyzer *analyzer; // for run_analysis
} Command;

// The first is the default.
extern const Command COMMANDS[];
extern const size_t COMMAND_COUNT;

// NULL if there is none.
const Command *command_named(const char *name);

RunCommand run_analysis, run_timings, run_stacks, run_graph, run_diff, run_baseline, run_gate, run_report;
