// stacks also writes folded text and flame graphs.
#include "cli/analysis_command.h"
#include "render/flame_graph.h"

static void write_graph(Output *output, AnalysisRun *run) {
  const Table *table = &run->analysis.table;
  size_t weight = table_find_column(table, slice_of(table->weight));
  const char *title = strstr(table->weight, "cpu")    ? "CPU time"
                      : strstr(table->weight, "wall") ? "Wall time"
                                                      : "Device time";
  if (run->options->format == FORMAT_FOLDED)
    write_folded_stacks(output, table, weight);
  else
    write_flame_graph(output, table, (FlameGraph){title, weight, SIZE_MAX});
}

ExitCode run_stacks(const Options *options, Error *error) {
  return run_analysis_with(options, NULL, write_graph, error);
}
