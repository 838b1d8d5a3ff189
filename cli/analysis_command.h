// The course of a command that is one analysis: read, arrange, write.
#pragma once

#include "cli/commands.h"
#include "cli/pipeline.h"
#include "render/output.h"

typedef struct {
  const Options *options;
  Analysis analysis;
  Table printed; // the cells of the input, if it is just one in PyTorch's words
  size_t inputs;
} AnalysisRun;

// `write` may be NULL; it handles the command's own formats.
ExitCode run_analysis_with(const Options *options,
                           bool (*take_sheets)(void *run, Sheets *sheets, const char *file, Error *error),
                           void (*write)(Output *output, AnalysisRun *run), Error *error);

// The operands as inputs, or standard input if there are none.
bool list_inputs(const Strings *operands, InputList *inputs, Error *error);
// EXIT_DONE or EXIT_INCOMPLETE.
ExitCode exit_code_for(const Reading *reading, const Options *options);
