// What holds for every graph, whether it was read or compiled.
#pragma once

#include "model/graph_print.h"
#include "parsers/graph/graph_text.h"
#include "tests/fuzz/fuzz.h"

static inline void require_round_trip(const Graph *graph) {
  Buffer text = {0};
  Graph copy;
  graph_print(&text, graph);
  REQUIRE(graph_parse(buffer_slice(&text), &copy, &(Error){""}) && graph_equal(graph, &copy));
  graph_print_code(&text, graph, "forward");
  graph_free(&copy);
  vec_free(&text);
}
