// A graph for Graphviz: a box for each node, an arrow for each use, and a frame around each block.
#pragma once

#include "model/graph.h"
#include "render/output.h"

void write_dot(Output *output, const Graph *graph);
