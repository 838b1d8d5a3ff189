// What follows a profiled run: timings.csv for its traces, and the top rows.
#pragma once

#include "bench/trace_folder.h"

// Fails, before anything has run, if --by, --sort and --top cannot be followed.
bool timings_check(const BenchOptions *options, Error *error);
bool timings_write(const BenchOptions *options, const RunTraces *traces, Error *error);
