// What `graph` and `diff` share: reading graphs, and choosing among their nodes.
#pragma once

#include "analyzers/graph/graph_tables.h"
#include "cli/options.h"
#include "model/report.h"
#include "parsers/graph/graph_text.h"
#include "parsers/input_list.h"

// Appends the graphs of every input.
bool read_graph_inputs(InputList *inputs, Graphs *graphs, Error *error);
// Whether the input, which is open, holds a graph, and no table that a diff would compare instead.
bool input_is_graph(Input *input);
// Compares the graph of each side.
bool compare_graph_inputs(InputList *before, InputList *after, const Options *options, Report *report,
                          Error *error);

// Keeps `key` without --by.
bool choose_graph_key(const Options *options, GraphKey *key, Error *error);
// Applies --kind and --match to nodes, before they are counted.
NodeFilter node_filter(const Options *options);
// The options that are left for the table after that.
Options without_filters(const Options *options);
