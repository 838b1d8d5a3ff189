#include "parsers/graph/assembler.h"

#include "model/limits.h"

#include <stdio.h>

static bool count_item(Assembler *assembler, Error *error) {
  return ++assembler->items <= LIMIT_GRAPH_ITEMS ||
         fail(error, "the graph has more than the limit of %d nodes, values and operands", LIMIT_GRAPH_ITEMS);
}

// "%a : Tensor, %b : int", as outputs of the node.
static bool take_definitions(Assembler *assembler, Slice *rest, GraphNode *node, Error *error) {
  Graph *graph = &assembler->graph;
  for (Slice name; slice_length(name = take_value_name(rest)) > 0; take_text(rest, ",")) {
    Slice type = take_text(rest, ":") ? take_balanced(rest, ",=%") : (Slice){name.end, name.end};
    if (slice_length(type) == 0)
      return fail_expecting("a value's type", *rest, error);
    const char *kept = graph_slice(graph, name);
    if (pool_intern_slice(&assembler->names, name) < assembler->values.count)
      return fail(error, "%%%s is defined twice; the lines of two graphs may be mixed", kept);
    GraphValue *value = graph_add_output(graph, node, graph_types_intern(&graph->types, type), kept);
    value->name = kept; // with no suffix, though a subgraph may repeat an outer name
    vec_push(&assembler->values, value);
    if (!count_item(assembler, error))
      return false;
  }
  return true;
}

static bool is_visible(const GraphValue *value, const GraphNode *user) {
  for (; user && user != value->node; user = user->block->owner)
    if (user->block == value->node->block)
      return true;
  return false;
}

// "(%a, %b)", as inputs of the node.
static bool take_operands(Assembler *assembler, Slice *rest, GraphNode *node, Error *error) {
  if (!take_text(rest, "("))
    return fail_expecting("the '(' before the operands", *rest, error);
  for (Slice name; slice_length(name = take_value_name(rest)) > 0; take_text(rest, ",")) {
    if (slice_length(*rest) == 0)
      break;
    uint32_t id = pool_find(&assembler->names, name.begin, slice_length(name));
    if (id == NONE || !is_visible(assembler->values.items[id], node))
      return fail(error, "%%%.*s is used where it is not defined; lines of the graph may be missing",
                  (int)slice_length(name), name.begin);
    node_add_input(node, assembler->values.items[id]);
    if (!count_item(assembler, error))
      return false;
  }
  return take_text(rest, ")") || fail_expecting("the ')' after the operands", *rest, error);
}

// Inputs of a graph or a block; a graph has one on each line.
static bool take_header(Assembler *assembler, Slice rest, Error *error) {
  if (!take_definitions(assembler, &rest, assembler->block->parameters, error))
    return false;
  assembler->is_in_header = !take_text(&rest, ")");
  if (!assembler->is_in_header && !take_text(&rest, ":"))
    take_text(&rest, "{");
  return slice_length(slice_trim(rest)) == 0 || fail_expecting("the end of the inputs", rest, error);
}

// ", scope: A/B # file.py:1:2", where each part is optional.
static bool take_origin(Graph *graph, Slice rest, GraphNode *node, Error *error) {
  Slice another;
  if (classify_line(rest, &another) == LINE_VALUES)
    return fail_expecting("the end of the line", another, error);
  const char *hash = slice_find(rest, " # ");
  Slice source = slice_trim((Slice){hash ? hash + strlen(" # ") : rest.end, rest.end});
  rest.end = hash ? hash : rest.end;
  if (slice_length(source) > 0)
    node->source = graph_slice(graph, source);
  if (!take_text(&rest, ", scope:"))
    return slice_length(slice_trim(rest)) == 0 || fail_expecting("a scope or a source line", rest, error);
  if (slice_length(slice_trim(rest)) > 0)
    node->scope = graph_slice(graph, slice_trim(rest));
  return true;
}

// A call of Python code is printed as ^Name[attributes](scalars)(operands).
static bool take_python_call(Graph *graph, Slice *rest, GraphNode *node, Slice name, Error *error) {
  node->kind = graph_text(graph, "prim::PythonOp");
  name.begin++;
  graph_set_attribute(
      graph, node,
      (GraphAttribute){.name = "name", .kind = ATTRIBUTE_STRING, .text = graph_slice(graph, name)});
  if (!take_text(rest, "("))
    return fail_expecting("the arguments of a Python function", *rest, error);
  Slice scalars = take_balanced(rest, "");
  if (slice_length(scalars) > 0)
    graph_set_attribute(
        graph, node,
        (GraphAttribute){.name = "scalars", .kind = ATTRIBUTE_STRING, .text = graph_slice(graph, scalars)});
  return take_text(rest, ")") || fail_expecting("the ')' after the arguments", *rest, error);
}

// PyTorch numbers a graph's fusion groups in order: prim::FusionGroup_0, prim::TensorExprGroup_1.
static bool is_next_group(const Assembler *assembler, const GraphNode *node) {
  char suffix[NUMBER_TEXT_SIZE];
  snprintf(suffix, sizeof suffix, "_%zu", assembler->groups.count);
  return ends_with(node->kind, suffix) && strstr(node->kind, "::");
}

static bool take_node(Assembler *assembler, Slice rest, Error *error) {
  Graph *graph = &assembler->graph;
  GraphNode *node = graph_append(graph, assembler->block, "");
  if (!count_item(assembler, error) || !take_definitions(assembler, &rest, node, error))
    return false;
  if (!take_text(&rest, "="))
    return fail_expecting("the '=' of a node", rest, error);
  Slice kind = take_balanced(&rest, "([");
  node->kind = graph_slice(graph, kind);
  bool is_python = *node->kind == '^';
  if (!is_python && !is_kind_name(kind))
    return fail_expecting("a kind such as aten::add", (Slice){kind.begin, rest.end}, error);
  if (is_next_group(assembler, node))
    vec_push(&assembler->groups, node);
  return (!take_text(&rest, "[") || take_attributes(&rest, graph, node, error)) &&
         (!is_python || take_python_call(graph, &rest, node, kind, error)) &&
         take_operands(assembler, &rest, node, error) && take_origin(graph, rest, node, error);
}

static bool enter(Assembler *assembler, GraphBlock *block, Slice statement, Error *error) {
  assembler->block = block;
  if (block->depth > LIMIT_GRAPH_DEPTH)
    return fail(error, "blocks nest deeper than the limit of %d", LIMIT_GRAPH_DEPTH);
  statement.begin = slice_find(statement, "(") + 1;
  return count_item(assembler, error) && take_header(assembler, statement, error);
}

static bool take_block(Assembler *assembler, Slice statement, Error *error) {
  GraphNode *owner = assembler->block->last;
  if (!owner || strtoull(statement.begin + strlen("block"), NULL, 10) != owner->blocks.count)
    return fail(error, "this block belongs to no node; lines of the graph may be missing");
  if (owner->blocks.count == LIMIT_NODE_PARTS)
    return fail(error, "the node has more than the limit of %d blocks", LIMIT_NODE_PARTS);
  return enter(assembler, graph_add_block(&assembler->graph, owner), statement, error);
}

// Another op may be named like a group, but none of PyTorch's own primitives is.
static bool check_needs_no_body(const GraphNode *group, Error *error) {
  return !starts_with(group->kind, "prim::") ||
         fail(error, "the graph lacks its part 'with %s = graph(...)'; copy all of it", group->kind);
}

static bool take_subgraph(Assembler *assembler, Slice statement, Error *error) {
  Slice rest = statement;
  take_text(&rest, "with");
  Slice name = take_balanced(&rest, "=");
  while (assembler->awaited.count > 0) {
    GraphNode *group = assembler->awaited.items[--assembler->awaited.count];
    if (slice_equals(name, group->kind) && group->blocks.count == 0) {
      group->kind = graph_slice(&assembler->graph, (Slice){group->kind, strrchr(group->kind, '_')});
      return enter(assembler, graph_add_subgraph(&assembler->graph, group), statement, error);
    }
    if (!check_needs_no_body(group, error))
      return false;
  }
  return fail(error, "no node calls the subgraph %.*s", (int)slice_length(name), name.begin);
}

static bool take_results(Assembler *assembler, LineKind kind, Slice rest, Error *error) {
  GraphBlock *block = assembler->block;
  bool ends_graph = !block->owner || block->is_subgraph;
  if (ends_graph != (kind == LINE_RETURN))
    return fail(error, "%s; lines of the graph may be missing",
                ends_graph ? "this ends a block, but none is open" : "the graph returns inside a block");
  rest.begin = slice_find(rest, "(");
  if (!take_operands(assembler, &rest, block->results, error))
    return false;
  assembler->block = ends_graph ? NULL : block->owner->block;
  if (ends_graph) {
    while (assembler->groups.count > 0)
      vec_push(&assembler->awaited, assembler->groups.items[--assembler->groups.count]);
    pool_free(&assembler->names);
    assembler->values.count = 0;
  }
  return true;
}

bool assembler_take(Assembler *assembler, LineKind kind, Slice statement, Error *error) {
  if (kind == LINE_GRAPH)
    return enter(assembler, assembler->graph.body, statement, error);
  if (!assembler->block)
    return kind != LINE_SUBGRAPH || take_subgraph(assembler, statement, error);
  if (assembler->is_in_header)
    return take_header(assembler, statement, error);
  switch (kind) {
  case LINE_VALUES:
    return take_node(assembler, statement, error);
  case LINE_BLOCK:
    return take_block(assembler, statement, error);
  case LINE_SUBGRAPH:
    return fail(error, "a subgraph starts before the graph returns; lines of the graph may be missing");
  default:
    return take_results(assembler, kind, statement, error);
  }
}

bool assembler_check_whole(const Assembler *assembler, Error *error) {
  if (assembler->block)
    return fail(error, "the graph that starts here is cut short before its return; copy all of it");
  vec_each (group, &assembler->awaited)
    if (!check_needs_no_body(*group, error))
      return false;
  return true;
}

void assembler_free(Assembler *assembler) {
  pool_free(&assembler->names);
  vec_free(&assembler->values);
  vec_free(&assembler->groups);
  vec_free(&assembler->awaited);
}
