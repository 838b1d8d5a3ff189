// Small traces, written as one event a line: KIND START DURATION NAME, with times in microseconds.
//
//   step, op, note   a ProfilerStep, an op and an annotation on the main thread
//   frame            a Python frame there
//   worker           an op on another thread
//   call:C           a runtime call with the correlation C
//   kernel:C:S       a kernel with that correlation, on stream S; likewise copy, of 1 GB
#pragma once

#include "tests/support/grid.h"
#include "tests/support/shell.h"

// `rank` may be -1. `more` is NULL, or further events as JSON, each with a comma before it.
void write_sketch(const char *file, int rank, const char *lines, const char *more);
// The after_us of `tracecsv whatif ARGUMENTS`, in nanoseconds.
int64_t step_after(const char *arguments);
