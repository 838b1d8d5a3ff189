// Passes that make a graph cheaper to run, and leave its results as they were.
#pragma once

#include "model/graph.h"

void graph_remove_dead_code(Graph *graph);
// Works out what depends only on constants, branches included, and drops dropout that is off.
void graph_fold_constants(Graph *graph);
// Fuses linear with ReLU, a residual add with its layer norm, and chains of elementwise ops.
void graph_fuse(Graph *graph);
// All of them.
void graph_optimize(Graph *graph);
