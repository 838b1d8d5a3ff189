// Printing graphs and values.
#pragma once

#include "base/notes.h"
#include "bench/bench_options.h"
#include "model/graph.h"
#include "workloads/engine/dispatch.h"

// As TorchScript's text; with --code, as Python; with --schemas, as its own schema and those of its ops.
void show_graph_text(const Graph *graph, const char *function_name, const BenchOptions *options);
// In JSON, as inputs are written.
void show_value(Argument value);
// Frees them too.
void show_warnings(Notes *warnings);
