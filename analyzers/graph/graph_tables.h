// tracecsv graph: a graph's nodes, and their totals by kind or by scope.
#pragma once

#include "model/graph.h"
#include "model/table.h"

typedef enum { GRAPH_BY_KIND, GRAPH_BY_SCOPE, GRAPH_BY_NODE } GraphKey;

// Of the keys that totals can have.
extern const char *const GRAPH_KEY_NAMES[GRAPH_BY_NODE];

// Which nodes a table covers.
typedef struct {
  bool (*keeps)(const void *context, const GraphNode *node);
  const void *context;
} NodeFilter;

// Fills an empty table. Several graphs are not added up: a `graph` column numbers them.
void tabulate_graphs(const Graph *graphs, size_t count, GraphKey key, NodeFilter filter, Table *table);

// The node's kind or its scope. A node in a fusion group or a branch without one takes its owner's scope.
const char *node_key(const GraphNode *node, GraphKey key);
