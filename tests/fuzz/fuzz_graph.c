#include "analyzers/graph/graph_diff.h"
#include "render/dot.h"
#include "tests/fuzz/graphs.h"

static bool keeps_all(const void *context, const GraphNode *node) {
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = source_of(data, size);
  Graphs graphs = {0};
  NodeFilter all = {keeps_all, NULL};
  if (graphs_read(&source, &graphs, &(Error){""})) {
    for (GraphKey key = 0; key <= GRAPH_BY_NODE; key++) {
      Table table = {0};
      tabulate_graphs(graphs.items, graphs.count, key, all, &table);
      require_valid_output(&table);
      table_free(&table);
    }
    Report report = {0};
    diff_graphs(graphs.items, &vec_last(&graphs), GRAPH_BY_KIND, all, &report);
    report_free(&report);
    Output output = {.descriptor = -1};
    write_dot(&output, graphs.items);
    vec_free(&output.text);
    require_round_trip(graphs.items);
  }
  graphs_free(&graphs);
  source_close(&source);
  return 0;
}
