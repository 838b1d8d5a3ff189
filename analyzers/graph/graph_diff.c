#include "analyzers/graph/graph_diff.h"

enum { NAME, KIND, STATUS, BEFORE, AFTER, DELTA, SIZE };

// Named like the columns of any other diff. A node is one call.
static const Column COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},
    {"kind", COLUMN_TEXT, MINOR},
    {"status", COLUMN_TEXT, SHOWN},
    {"calls_before", COLUMN_INTEGER, SHOWN},
    {"calls_after", COLUMN_INTEGER, SHOWN},
    {"delta_calls", COLUMN_INTEGER, SHOWN},
    {"abs_delta_calls", COLUMN_INTEGER, EXTRA},
};

static void count_nodes(const Graph *graph, GraphKey key, NodeFilter filter, size_t column, Pool *names,
                        Table *table) {
  graph_each (node, graph) {
    if (!filter.keeps(filter.context, node))
      continue;
    uint32_t id = pool_intern_text(names, node_key(node, key));
    if (id == table->row_count) {
      Cell *row = table_add_row(table);
      row[NAME] = table_text(table, node_key(node, key));
      row[KIND] = table_text(table, key == GRAPH_BY_SCOPE ? "scope" : "node");
      row[BEFORE].number = row[AFTER].number = 0;
    }
    table_row(table, id)[column].number++;
  }
}

void diff_graphs(const Graph *before, const Graph *after, GraphKey key, NodeFilter filter, Report *report) {
  Table *table = report_add_section(report, "rows", NULL, COLUMNS, COUNT_OF(COLUMNS));
  Pool names = {0};
  count_nodes(before, key, filter, BEFORE, &names, table);
  count_nodes(after, key, filter, AFTER, &names, table);
  pool_free(&names);
  size_t came = 0, went = 0;
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    int64_t old = row[BEFORE].number, now = row[AFTER].number;
    row[STATUS] = table_text(table, old == now ? "same" : !old ? "added" : !now ? "removed" : "changed");
    row[DELTA].number = now - old;
    row[SIZE].number = llabs(now - old);
    came += !old;
    went += !now;
  }
  table_sort(table, (SortKey[]){{SIZE, true}, {NAME, false}}, 2);
  buffer_printf(&report->headline, "Nodes: %jd before, %jd after; %zu %s%s came and %zu went.",
                (intmax_t)or_zero(table_sum(table, BEFORE)), (intmax_t)or_zero(table_sum(table, AFTER)), came,
                GRAPH_KEY_NAMES[key], plural(came), went);
}
