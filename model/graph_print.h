// A graph as text. Each function appends to `out`.
#pragma once

#include "model/graph.h"

// TorchScript's text form, which parsers/graph reads back into an equal graph.
void graph_print(Buffer *out, const Graph *graph);
// A Python function of that name, like TorchScript's `.code`. It is for people to read.
void graph_print_code(Buffer *out, const Graph *graph, const char *function_name);

// "%a, %b"
void graph_print_names(Buffer *out, const GraphValues *values);
// "group=1, pads=[0, 0]"
void graph_print_attributes(Buffer *out, const GraphNode *node);
// The value alone, without its name.
void graph_print_attribute(Buffer *out, const GraphAttribute *attribute);
