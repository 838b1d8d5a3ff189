// Makes a graph cheaper to run, and leaves its results as they were.
#pragma once

#include "model/graph.h"

// Simplifies it, then fuses linear with ReLU, a residual add with its layer norm, and chains of elementwise
// ops.
void graph_optimize(Graph *graph);
