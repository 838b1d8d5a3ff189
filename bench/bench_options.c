#include "bench/bench_options.h"

#include "base/parallel.h"

#define AT(field) offsetof(BenchOptions, field)

static const OptionInfo OPTION_ROWS[] = {
    {"variant", "NAME", 0, FOR_SETTINGS, VALUE_TEXT, AT(variant),
     "before or after: the transformer without or with its optimizations"},
    {"dtype", "NAME", 0, FOR_PROFILES, VALUE_TEXT, AT(dtype), "auto, fp32, or autocast to bf16 or fp16"},
    {"mode", "NAME", 0, FOR_WORKLOADS, VALUE_TEXT, AT(mode),
     "train, forward (only that, with gradients) or infer (without them)"},
    {"config", "FILE", 0, FOR_SETTINGS, VALUE_TEXT, AT(config),
     "a JSON file of settings, which KEY=VALUE overrides"},
    {"print-config", NULL, 0, FOR_SETTINGS, VALUE_FLAG, AT(prints_config), "show all settings and stop"},
    {"output", "DIR", 'o', FOR_PROFILES, VALUE_TEXT, AT(folder),
     "the folder for traces and timings.csv (default: log)"},
    {"jit", NULL, 0, FOR_PROFILES, VALUE_FLAG, AT(uses_jit),
     "run the optimized graph, and replay each step from planned memory"},
    {"runs", "N", 0, FOR_PROFILES, VALUE_COUNT, AT(runs),
     "run in N fresh processes, ready for tracecsv gate"},
    {"gzip", NULL, 0, FOR_PROFILES, VALUE_FLAG, AT(gzips), "compress the traces"},
    {"no-profile", NULL, 0, FOR_PROFILES, VALUE_FLAG, AT(skips_profile),
     "record nothing, and print the median step time"},
    {"by", "KEY", 0, FOR_PROFILES, VALUE_LIST, AT(by),
     "split the printed rows by shape, module or any other key of tracecsv"},
    {"sort", "COLUMN", 0, FOR_PROFILES, VALUE_LIST, AT(sort),
     "sort them by a column (default wall_us); PyTorch's sort_by names work too"},
    {"top", "N", 0, FOR_PROFILES, VALUE_COUNT, AT(top), "print the first N of them (default 10)"},
    {"shape", "LIST", 0, FOR_RUN, VALUE_TEXT, AT(shape),
     "the input's shape, such as 8,1,32,32 (default: as it was traced)"},
    {"optimized", NULL, 0, FOR_GRAPH_TEXT, VALUE_FLAG, AT(is_optimized), "fold constants and fuse ops first"},
    {"code", NULL, 0, FOR_GRAPH_TEXT, VALUE_FLAG, AT(prints_code), "print the graph as code"},
    {"schemas", NULL, 0, FOR_GRAPH_TEXT, VALUE_FLAG, AT(prints_schemas),
     "print the schemas of the graph and of its ops"},
    {"modules", NULL, 0, FOR_GRAPH, VALUE_FLAG, AT(prints_modules), "print the tree of modules"},
    {"save", "DIR", 0, FOR_MODELS, VALUE_TEXT, AT(save_folder),
     "save the graph and its weights, as a run has trained them, for tracebench run"},
    {"onnx", "FILE", 0, FOR_MODELS, VALUE_TEXT, AT(onnx_path), "export the model to ONNX"},
    {"function", "NAME", 0, FOR_SCRIPT, VALUE_TEXT, AT(function),
     "the function, class or CLASS.METHOD to compile, if the file has several"},
    {"weights", "FILE", 0, FOR_SCRIPT, VALUE_TEXT, AT(weights_path),
     "a module's state_dict, in safetensors (default: random weights)"},
    {"run", "INPUTS", 0, FOR_SCRIPT, VALUE_TEXT, AT(run_inputs),
     "run it on inputs in JSON, such as '[1, 2], 0.5'"},
    {"trace", "INPUTS", 0, FOR_SCRIPT, VALUE_TEXT, AT(trace_inputs),
     "print the graph that tracing it on these inputs gives"},
    {"device", "NAME", 0, FOR_DEVICES, VALUE_TEXT, AT(device),
     "auto (a GPU if there is one; the default), cpu or cuda"},
    {"threads", "N", 0, FOR_ALL, VALUE_COUNT, AT(threads),
     "use N threads on the CPU (default: one for each processor, within OMP_NUM_THREADS)"},
    {"seed", "N", 0, FOR_ALL, VALUE_TEXT, AT(seed), "the seed for weights, data and dropout (default 0)"},
    {"quiet", NULL, 'q', FOR_ALL, VALUE_FLAG, AT(quiet), "print only what was asked for"},
    {"help", NULL, 'h', FOR_ALL, VALUE_FLAG, AT(wants_help), "show this help"},
    {"version", NULL, 0, FOR_ALL, VALUE_FLAG, AT(wants_version), "show the version"},
};

const OptionTable BENCH_OPTIONS = {OPTION_ROWS, COUNT_OF(OPTION_ROWS)};

const BenchCommand BENCH_COMMANDS[] = {
    {"WORKLOAD", "[KEY=VALUE...]", "run and profile a workload",
     "tracebench transformer --variant before -o before/",
     FOR_ALL | FOR_DEVICES | FOR_SETTINGS | FOR_PROFILES | FOR_MODELS | FOR_WORKLOADS, run_workload},
    {"graph", "WORKLOAD [KEY=VALUE...]", "trace a model; print, save or export its graph",
     "tracebench graph lenet --optimized --save model/",
     FOR_ALL | FOR_SETTINGS | FOR_MODELS | FOR_GRAPH | FOR_GRAPH_TEXT, show_graph},
    {"script", "FILE.py", "compile a function or a module; run or trace it",
     "tracebench script f.py --run '[1, 2], [3, 4]'", FOR_ALL | FOR_SCRIPT | FOR_GRAPH_TEXT, show_script},
    {"run", "DIR [KEY=VALUE...]", "profile a saved graph, on any batch size",
     "tracebench run model/ --shape 8,1,32,32", FOR_ALL | FOR_DEVICES | FOR_SETTINGS | FOR_PROFILES | FOR_RUN,
     run_saved_model},
};

const size_t BENCH_COMMAND_COUNT = COUNT_OF(BENCH_COMMANDS);

bool bench_options_parse(BenchOptions *options, int argc, char **argv, Error *error) {
  *options = (BenchOptions){.argc = argc,
                            .argv = argv,
                            .threads = cpu_default_threads(),
                            .runs = 1,
                            .device = "auto",
                            .seed = "0",
                            .folder = "log",
                            .is_one_of_runs = getenv(ONE_OF_RUNS)};
  if (!option_table_parse(BENCH_OPTIONS, argc, argv, options, &options->arguments, error))
    return false;
  const Strings *operands = &options->arguments.operands;
  if (operands->count == 0)
    return true;
  options->command = BENCH_COMMANDS;
  for (size_t i = 1; i < BENCH_COMMAND_COUNT; i++)
    if (strcmp(operands->items[0], BENCH_COMMANDS[i].name) == 0)
      options->command = &BENCH_COMMANDS[i];
  size_t subject = options->command != BENCH_COMMANDS;
  if (options->wants_help || options->wants_version)
    return true;
  if (subject == operands->count ||
      (subject + 1 < operands->count && !(options->command->option_groups & FOR_SETTINGS)))
    return fail(error, "usage: tracebench %s %s", options->command->name, options->command->operands);
  options->subject = operands->items[subject];
  options->overrides = (Strings){operands->items + subject + 1, operands->count - subject - 1, 0};
  options->threads = min_size(options->threads, MAX_THREADS);
  return option_table_check(BENCH_OPTIONS, &options->arguments, options->command->option_groups,
                            operands->items[0], error);
}

void bench_options_free(BenchOptions *options) {
  option_table_free(BENCH_OPTIONS, options);
  vec_free(&options->arguments.operands);
}

void add_bench_help(Buffer *out, const BenchCommand *command) {
  const BenchCommand *first = command ? command : BENCH_COMMANDS,
                     *end = command ? command + 1 : BENCH_COMMANDS + BENCH_COMMAND_COUNT;
  buffer_add(out, "tracebench " BENCH_SUMMARY ".\n\nUsage:\n");
  for (const BenchCommand *each = first; each < end; each++)
    buffer_printf(out, "  tracebench %s %-*s%s\n", each->name, 32 - (int)strlen(each->name), each->operands,
                  each->summary);
  buffer_add(out, "\nWorkloads (--print-config lists the settings of each):\n");
  for (size_t i = 0; i < WORKLOAD_COUNT; i++)
    buffer_printf(out, "  %-13s%s\n", WORKLOADS[i]->name, WORKLOADS[i]->summary);
  buffer_add(out, "\nExamples:\n");
  for (const BenchCommand *each = first; each < end; each++)
    buffer_printf(out, "  %s\n", each->example);
  buffer_add(out, "\nOptions:\n");
  for (const OptionInfo *option = OPTION_ROWS; option < OPTION_ROWS + COUNT_OF(OPTION_ROWS); option++) {
    if (first->option_groups & option->group) {
      add_option_usage(out, option);
      buffer_printf(out, "%s\n", option->help);
    }
  }
}
