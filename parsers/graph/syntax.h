// The pieces of a line of graph text. Functions that take a `rest` move it past what they read.
#pragma once

#include "base/error.h"
#include "model/graph.h"

typedef enum {
  LINE_OTHER,     // of the log around the graph, or an old graph's closing brace
  LINE_GRAPH,     // graph(%x : Tensor,
  LINE_SUBGRAPH,  // with prim::FusionGroup_0 = graph(%x : Tensor,
  LINE_VALUES,    // %y : Tensor = aten::relu(%x), or one more input of the graph
  LINE_BLOCK,     // block0():
  LINE_BLOCK_END, // -> (%y)
  LINE_RETURN,    // return (%y)
} LineKind;

// Finds where the graph's text starts in the line, whatever a logger has put before it.
LineKind classify_line(Slice line, Slice *statement);
bool starts_graph(Slice line, const char *at);
bool is_kind_name(Slice text);

// Skips spaces, and then `text` if it is next.
bool take_text(Slice *rest, const char *text);
// The name after a %, or nothing.
Slice take_value_name(Slice *rest);
// Up to one of `stops` or a closing bracket, outside brackets and quotes. Without the spaces around it.
// Nothing, if a bracket or a quote is left open.
Slice take_balanced(Slice *rest, const char *stops);
// What stands between a node's square brackets.
bool take_attributes(Slice *rest, Graph *graph, GraphNode *node, Error *error);
// Fails, quoting what stands there instead.
bool fail_expecting(const char *what, Slice rest, Error *error);

static inline const char *graph_slice(Graph *graph, Slice text) {
  return pool_text(&graph->texts, pool_intern_slice(&graph->texts, text));
}
