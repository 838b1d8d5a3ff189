// --runs: the same command again in fresh processes, one after another.
#pragma once

#include "bench/bench_options.h"

#include <sys/types.h>

typedef Vec(pid_t) Processes;

// Fails if the other options cannot be repeated.
bool runs_check(const BenchOptions *options, Error *error);
// Each run uses the device of `backend`, or fails. Appends their process ids.
bool runs_perform(const BenchOptions *options, const Backend *backend, Processes *processes, Error *error);
