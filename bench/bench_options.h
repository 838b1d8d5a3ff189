// The command line of tracebench.
#pragma once

#include "cli/option_table.h"
#include "workloads/workload.h"

typedef enum {
  FOR_ALL = 1,
  FOR_DEVICES = 2,
  FOR_SETTINGS = 4,
  FOR_PROFILES = 8,
  FOR_GRAPH = 16,
  FOR_SCRIPT = 32,
  FOR_RUN = 64,
  FOR_GRAPH_TEXT = 128,
  FOR_MODELS = 256,
  FOR_WORKLOADS = 512
} BenchGroup;

typedef struct BenchOptions BenchOptions;

typedef struct {
  const char *name, *operands, *summary, *example;
  unsigned option_groups;
  bool (*run)(const BenchOptions *options, Error *error);
} BenchCommand;

struct BenchOptions {
  int argc;
  char **argv;
  const BenchCommand *command; // NULL if none is named
  Arguments arguments;
  const char *subject; // the workload, file or folder
  Strings overrides;   // key=value

  bool wants_help, wants_version, quiet, prints_config, uses_jit, gzips, skips_profile, is_optimized,
      prints_code, prints_schemas, prints_modules;
  size_t threads, runs, top;
  bool is_one_of_runs; // so its parent writes the timings
  const char *device, *seed, *folder, *config, *variant, *dtype, *mode, *save_folder, *onnx_path, *function,
      *weights_path, *run_inputs, *trace_inputs, *shape, *by, *sort;
};

extern const OptionTable BENCH_OPTIONS;
// The first stands for every workload.
extern const BenchCommand BENCH_COMMANDS[];
extern const size_t BENCH_COMMAND_COUNT;

// An environment variable that --runs sets for the processes that it starts.
#define ONE_OF_RUNS "TRACEBENCH_ONE_OF_RUNS"

#define BENCH_SUMMARY \
  "runs benchmark workloads on its own engine, and writes traces that PyTorch's tools open"

// Free the options even if this fails.
bool bench_options_parse(BenchOptions *options, int argc, char **argv, Error *error);
void bench_options_free(BenchOptions *options);
void add_bench_help(Buffer *out, const BenchCommand *command);

bool run_workload(const BenchOptions *options, Error *error);
bool run_saved_model(const BenchOptions *options, Error *error);
bool show_graph(const BenchOptions *options, Error *error);
bool show_script(const BenchOptions *options, Error *error);
