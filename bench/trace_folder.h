// Tells a run's traces from others in its folder, whether those were there before or are being written now.
#pragma once

#include "bench/runs.h"

// Within the folder of traces, where tracecsv looks for the captures of CUDA graphs.
#define CAPTURES_FOLDER "capture_traces"

typedef struct {
  Strings steps, captures; // their paths
  bool has_neighbours;     // the folder holds traces of other runs too
  Pool paths;
} RunTraces;

// The paths of the traces and captures in a folder, which need not exist. The caller frees the pool.
Pool traces_in(const char *folder);
// Those that these processes wrote. An id can be used again, so the `earlier` ones never count.
RunTraces run_traces_find(const char *folder, const Processes *processes, const Pool *earlier);
void run_traces_free(RunTraces *traces);
