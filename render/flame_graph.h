// Stacks as a flame graph. The table's first column holds the stacks, frames joined by `;`.
#pragma once

#include "render/output.h"

typedef struct {
  const char *title;
  size_t weight; // the column with each stack's self time
  size_t before; // for a differential graph, the column with its self time before; else SIZE_MAX
} FlameGraph;

// One line for each stack, in whole microseconds, as flamegraph.pl and speedscope read.
void write_folded_stacks(Output *output, const Table *table, size_t weight);
void write_flame_graph(Output *output, const Table *table, FlameGraph graph);
