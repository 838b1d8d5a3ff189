// Writes small traces of a job's ranks into the test's folder. Times are in microseconds.
#pragma once

#include "tests/support/shell.h"

// `metadata` is empty, or further members of the trace's object with a comma after each.
void begin_trace(const char *metadata);
void begin_rank(int rank, int world_size);
void end_trace(const char *file);

// `args` are the members of the event's args.
void add_span(const char *category, const char *name, int thread, double start, double duration,
              const char *args);
// The kernel and its launch, which starts at `launch` and takes 1 us.
void add_kernel(const char *name, double launch, int stream, double start, double duration, const char *args);
// Kernels go to this device from now on; at first it is 0.
void use_device(int device);
// An op with one kernel, which takes `duration`. Each comes 10 ms after the one before.
void add_op(const char *op, const char *op_args, const char *kernel, double duration);
