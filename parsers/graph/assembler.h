// Builds one graph from its lines, and checks that each value is defined once, before it is used.
#pragma once

#include "parsers/graph/syntax.h"

typedef Vec(GraphNode *) GraphNodes;

// All zeros, apart from an initialized graph, before the graph's first line.
typedef struct {
  Graph graph;
  GraphBlock *block; // that takes the next node; NULL after a return
  bool is_in_header;
  Pool names;         // of the values in the graph or subgraph being read
  GraphValues values; // for each of `names`
  GraphNodes groups;  // its nodes that are named like fusion groups
  GraphNodes awaited; // groups whose bodies are yet to come, the next one last
  size_t items;       // nodes, values and operands so far
} Assembler;

bool assembler_take(Assembler *assembler, LineKind kind, Slice statement, Error *error);
// Fails if the graph needs more lines.
bool assembler_check_whole(const Assembler *assembler, Error *error);
// Leaves the graph.
void assembler_free(Assembler *assembler);

static inline bool assembler_wants_lines(const Assembler *assembler) {
  return assembler->block || assembler->awaited.count > 0;
}
