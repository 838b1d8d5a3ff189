// What tracebench's commands do first: open an engine and gather settings.
#pragma once

#include "bench/bench_options.h"

typedef struct {
  const Workload *workload;
  Engine *engine;
  Settings settings;
} Setup;

// With `on_cpu`, --device is not asked.
Engine *open_engine(const BenchOptions *options, bool on_cpu, Error *error);
// A NULL `workload` is the one that the options name. Close the setup even if this fails.
bool setup_open(Setup *setup, const BenchOptions *options, const Workload *workload, bool on_cpu,
                Error *error);
void setup_close(Setup *setup);
void print_settings(const Settings *settings);
