// The course of every command: check the destination, ask the pipeline, write, and say what there is to say.
#pragma once

#include "cli/exit_code.h"
#include "cli/options.h"

// On EXIT_ERROR, `error` says why.
ExitCode run_command(const Options *options, Error *error);
