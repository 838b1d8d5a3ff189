// Writes tracebench's man page and completions from its tables of workloads, commands and options.
#include "bench/bench_options.h"
#include "packaging/manual.h"

static void describe(Manual *manual, const BenchCommand *command, const char *name, const char *summary) {
  ManualCommand entry = {.name = name, .operands = command->operands, .summary = summary};
  // The workloads share one example, which stands under the one that it names.
  entry.examples = strstr(command->example, name) ? command->example : NULL;
  for (size_t i = 0; i < BENCH_OPTIONS.count; i++) {
    const OptionInfo *option = &BENCH_OPTIONS.options[i];
    if (command->option_groups & option->group)
      vec_push(&entry.options,
               (ManualOption){option->name, option->value_name, option->letter, option->help, NULL});
  }
  vec_push(&manual->commands, entry);
}

int main(void) {
  Manual manual = {.name = "tracebench",
                   .summary = BENCH_SUMMARY,
                   .usage = "tracebench WORKLOAD|COMMAND [OPTION...] [OPERAND...]",
                   .description =
                       "Naming a workload runs and profiles it. Its settings come from its defaults, "
                       "then --config, then KEY=VALUE operands; --print-config lists them.",
                   .exit_codes = "0 done, 2 error."};
  for (size_t i = 0; i < WORKLOAD_COUNT; i++)
    describe(&manual, &BENCH_COMMANDS[0], WORKLOADS[i]->name, WORKLOADS[i]->summary);
  for (size_t i = 1; i < BENCH_COMMAND_COUNT; i++)
    describe(&manual, &BENCH_COMMANDS[i], BENCH_COMMANDS[i].name, BENCH_COMMANDS[i].summary);
  return manual_publish(&manual);
}
