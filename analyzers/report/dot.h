// A graph for Graphviz: a box for each node, an arrow for each use, and a frame around each block.
#pragma once

#include "analyzers/report/output.h"
#include "core/graph.h"

void write_dot(Output *output, const Graph *graph);
