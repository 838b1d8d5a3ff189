// Printing graphs and values.
#pragma once

#include "base/notes.h"
#include "model/graph.h"
#include "workloads/engine/dispatch.h"

// As TorchScript's text, or as code if it is given a function's name.
void show_graph_text(const Graph *graph, const char *function_name);
// In JSON, as inputs are written.
void show_value(Argument value);
// Frees them too.
void show_warnings(Notes *warnings);
