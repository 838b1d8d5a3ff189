// What follows a profiled run: timings.csv for its traces, and the top rows.
#pragma once

#include "base/error.h"
#include "base/pool.h"

// The paths of the traces in a folder, which need not exist. The caller frees the pool.
Pool traces_in(const char *folder);
bool summarize_new_traces(const char *folder, const Pool *earlier, bool quiet, Error *error);
