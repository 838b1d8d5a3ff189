// Writes the records of one cycle as a trace, in PyTorch's categories and args.
#pragma once

#include "base/error.h"
#include "workloads/engine/profiler/traceprof.h"

// One moment on the profiler's clock and on the system's.
typedef struct {
  uint64_t ticks;
  int64_t steady_ns, epoch_ns;
} Moment;

Moment moment_now(void);

// Drains the records and writes those between the moments. The file appears only once it is whole.
bool write_trace(const char *path, const TraceprofOptions *options, Moment start, Moment end, Error *error);
