// What diff needs of the command that reads graphs.
#pragma once

#include "parsers/input_list.h"
#include "pipeline/pipeline.h"

// Whether the input, which is open, holds a graph, and no table that a diff would compare instead.
bool input_is_graph(Input *input);
// Compares the graph of each side.
bool compare_graphs(InputList *before, InputList *after, const Request *request, Report *report,
                    Error *error);
