// Passes that only take work out of a graph.
#pragma once

#include "model/graph.h"

void graph_remove_dead_code(Graph *graph);
// Works out what depends only on constants, branches included, and drops dropout that is off.
void graph_fold_constants(Graph *graph);
