// The parameters and the arithmetic of a graph's nodes, from the shapes in their types.
#pragma once

#include "model/graph.h"

typedef struct {
  double amount;   // NaN if a shape is missing, so that a sum with a gap is blank rather than too small
  bool is_counted; // false for a node that has no such cost, such as a view
} NodeCost;

NodeCost node_flops(const GraphNode *node);
// A weight counts for its first user only: `seen`, which starts empty for each graph, remembers them.
NodeCost node_parameters(const GraphNode *node, Pool *seen);

static inline void add_cost(NodeCost *sum, NodeCost cost) {
  if (cost.is_counted)
    *sum = (NodeCost){sum->amount + cost.amount, true};
}
