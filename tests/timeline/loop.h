// Writes the trace of a loop from a list of words, each of which is a span of 90 us, 100 us after the last.
#pragma once

#include "tests/support/job.h"

// A layer is written op:INxOUT, such as linear:8x4, and takes a batch of 32. Other words:
//   embed:TOKENS  an embedding of 2 sequences    back:NAME  a seed and two backward nodes
//   fetch, step, zero  the loader's and the optimizer's spans    wait  5 ms of nothing
//   nograd, grad  whether the layers that follow build a graph   any other  the aten op of that name
void write_loop(const char *file, const char *words);
const char *repeated(int times, const char *words);
// The `type` column of `tracecsv steps`, joined by spaces.
const char *types_of(const char *words);
