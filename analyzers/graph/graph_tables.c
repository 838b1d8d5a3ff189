#include "analyzers/graph/graph_tables.h"

#include "analyzers/graph/graph_cost.h"
#include "model/graph_print.h"

const char *const GRAPH_KEY_NAMES[GRAPH_BY_NODE] = {"kind", "scope"};

enum {
  INDEX,
  KIND,
  OUTPUTS,
  TYPES,
  INPUTS,
  ATTRIBUTES,
  USES,
  SCOPE,
  SOURCE,
  PARAMETERS,
  FLOPS,
  PARENT,
  BLOCK
};

static const Column NODE_COLUMNS[] = {
    {"index", COLUMN_INTEGER, SHOWN},   {"kind", COLUMN_TEXT, SHOWN},   {"outputs", COLUMN_TEXT, SHOWN},
    {"types", COLUMN_TEXT, MINOR},      {"inputs", COLUMN_TEXT, SHOWN}, {"attributes", COLUMN_TEXT, MINOR},
    {"uses", COLUMN_INTEGER, MINOR},    {"scope", COLUMN_TEXT, MINOR},  {"source", COLUMN_TEXT, MINOR},
    {"parameters", COLUMN_HUGE, EXTRA}, {"flops", COLUMN_HUGE, EXTRA},  {"parent", COLUMN_INTEGER, EXTRA},
    {"block", COLUMN_INTEGER, EXTRA},
};

enum { TOTAL_KEY, TOTAL_NODES, TOTAL_PARAMETERS, TOTAL_FLOPS };

typedef struct {
  int64_t nodes;
  NodeCost parameters, flops;
} Total;

const char *node_key(const GraphNode *node, GraphKey key) {
  if (key != GRAPH_BY_SCOPE)
    return node->kind;
  while (!node->scope && node->block->owner)
    node = node->block->owner;
  return node->scope ? node->scope : "(no scope)";
}

static Cell cost_cell(NodeCost cost) {
  return (Cell){.real = cost.is_counted && isfinite(cost.amount) ? cost.amount : NAN};
}

// Empties the buffer.
static Cell text_cell(Table *table, Buffer *text) {
  Cell cell = table_text(table, text->count ? buffer_text(text) : NULL);
  text->count = 0;
  return cell;
}

static Cell *add_row(Table *table, size_t graph_number) {
  Cell *row = table_add_row(table);
  row[table->columns.count - 1].number = (int64_t)graph_number;
  return row;
}

static void describe_node(Table *table, Cell *row, const GraphNode *node, Buffer *text) {
  row[KIND] = table_text(table, node->kind);
  graph_print_names(text, &node->outputs);
  row[OUTPUTS] = text_cell(table, text);
  vec_each (output, &node->outputs) {
    buffer_printf(text, "%s%s", text->count ? "; " : "", (*output)->type->text);
    add_recorded(&row[USES].number, (int64_t)(*output)->uses.count);
  }
  row[TYPES] = text_cell(table, text);
  graph_print_names(text, &node->inputs);
  row[INPUTS] = text_cell(table, text);
  graph_print_attributes(text, node);
  row[ATTRIBUTES] = text_cell(table, text);
  row[SCOPE] = table_text(table, node->scope);
  row[SOURCE] = table_text(table, node->source);
  row[FLOPS] = cost_cell(node_flops(node));
}

static void add_nodes(const Graph *graph, size_t number, NodeFilter filter, Table *table) {
  int64_t *index_of = NEW_ZEROED(int64_t, graph->nodes.count), index = 0;
  Pool weights = {0};
  Buffer text = {0};
  graph_each (node, graph) {
    index_of[node->id] = index++;
    NodeCost parameters = node_parameters(node, &weights);
    if (!filter.keeps(filter.context, node))
      continue;
    Cell *row = add_row(table, number);
    describe_node(table, row, node, &text);
    row[INDEX].number = index_of[node->id];
    row[PARAMETERS] = cost_cell(parameters);
    const GraphNode *owner = node->block->owner;
    if (!owner)
      continue;
    row[PARENT].number = index_of[owner->id];
    for (row[BLOCK].number = 0; owner->blocks.items[row[BLOCK].number] != node->block;)
      row[BLOCK].number++;
  }
  free(index_of);
  pool_free(&weights);
  vec_free(&text);
}

static void add_totals(const Graph *graph, size_t number, GraphKey key, NodeFilter filter, Table *table) {
  Pool keys = {0}, weights = {0};
  Vec(Total) totals = {0};
  graph_each (node, graph) {
    NodeCost parameters = node_parameters(node, &weights);
    if (!filter.keeps(filter.context, node))
      continue;
    uint32_t id = pool_intern_text(&keys, node_key(node, key));
    vec_extend(&totals, id + 1, (Total){0});
    totals.items[id].nodes++;
    add_cost(&totals.items[id].parameters, parameters);
    add_cost(&totals.items[id].flops, node_flops(node));
  }
  for (uint32_t id = 0; id < totals.count; id++) {
    Cell *row = add_row(table, number);
    row[TOTAL_KEY] = table_text(table, pool_text(&keys, id));
    row[TOTAL_NODES].number = totals.items[id].nodes;
    row[TOTAL_PARAMETERS] = cost_cell(totals.items[id].parameters);
    row[TOTAL_FLOPS] = cost_cell(totals.items[id].flops);
  }
  vec_free(&totals);
  pool_free(&keys);
  pool_free(&weights);
}

void tabulate_graphs(const Graph *graphs, size_t count, GraphKey key, NodeFilter filter, Table *table) {
  if (key == GRAPH_BY_NODE) {
    table_add_columns(table, NODE_COLUMNS, COUNT_OF(NODE_COLUMNS));
  } else {
    const Column columns[] = {{GRAPH_KEY_NAMES[key], COLUMN_TEXT, SHOWN},
                              {"nodes", COLUMN_INTEGER, SHOWN},
                              {"parameters", COLUMN_HUGE, SHOWN},
                              {"flops", COLUMN_HUGE, SHOWN}};
    table_add_columns(table, columns, COUNT_OF(columns));
    table->weight = "nodes";
  }
  table_add_columns(table, &(Column){"graph", COLUMN_INTEGER, count > 1 ? SHOWN : EXTRA}, 1);
  for (size_t i = 0; i < count; i++) {
    if (key == GRAPH_BY_NODE)
      add_nodes(&graphs[i], i + 1, filter, table);
    else
      add_totals(&graphs[i], i + 1, key, filter, table);
  }
  // Scopes stay in the model's order.
  const SortKey order[] = {{table->columns.count - 1, false}, {TOTAL_NODES, true}, {TOTAL_KEY, false}};
  if (key == GRAPH_BY_KIND)
    table_sort(table, order, COUNT_OF(order));
}
