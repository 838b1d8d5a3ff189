// What tracebench's commands do first: open an engine and gather settings.
#pragma once

#include "bench/bench_options.h"

typedef struct {
  const Workload *workload;
  Backend *backend;
  Engine *engine; // NULL with --runs, where other processes do the work
  Settings settings;
} Setup;

// Fills in only the back end and the engine. With `on_cpu`, --device is not asked.
bool setup_open_engine(Setup *setup, const BenchOptions *options, bool on_cpu, Error *error);
// A NULL `workload` is the one that the options name. Close the setup even if this fails.
bool setup_open(Setup *setup, const BenchOptions *options, const Workload *workload, bool on_cpu,
                Error *error);
void setup_close(Setup *setup);
void print_settings(const Settings *settings);
