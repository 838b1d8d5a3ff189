// Reads TorchScript graphs as PyTorch has printed them since 1.0, alone or in the middle of a log.
#pragma once

#include "model/graph.h"
#include "parsers/input/source.h"

// All zeros is empty.
typedef Vec(Graph) Graphs;

// Appends the input's graphs. Fails if it has none, or one that is damaged or cut short.
bool graphs_read(Source *source, Graphs *graphs, Error *error);
void graphs_free(Graphs *graphs);

// Reads the one graph in the text into `graph`, which is all zeros after a failure.
bool graph_parse(Slice text, Graph *graph, Error *error);

// Whether a graph starts anywhere in the text.
bool text_holds_graph(Slice text);
