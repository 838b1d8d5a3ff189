#include "tests/fuzz/graphs.h"
#include "workloads/engine/jit/script/script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Graph graph;
  Error error;
  if (script_compile((Slice){(const char *)data, (const char *)data + size}, "f.py", NULL, &graph, &error))
    require_round_trip(&graph);
  else
    REQUIRE(starts_with(error.message, "f.py:") && is_digit(error.message[strlen("f.py:")]));
  graph_free(&graph);
  return 0;
}
