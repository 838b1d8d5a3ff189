#include "model/graph.h"

static GraphNode *new_node(Graph *graph, GraphBlock *block, const char *kind) {
  GraphNode *node = NEW_ZEROED(GraphNode, 1);
  *node = (GraphNode){.id = (uint32_t)graph->nodes.count, .kind = graph_text(graph, kind), .block = block};
  vec_push(&graph->nodes, node);
  return node;
}

static GraphBlock *new_block(Graph *graph) {
  GraphBlock *block = NEW_ZEROED(GraphBlock, 1);
  block->parameters = new_node(graph, block, "prim::Param");
  block->results = new_node(graph, block, "prim::Return");
  vec_push(&graph->blocks, block);
  return block;
}

void graph_init(Graph *graph) {
  *graph = (Graph){0};
  graph->body = new_block(graph);
}

void graph_free(Graph *graph) {
  vec_each (value, &graph->values) {
    vec_free(&(*value)->uses);
    free(*value);
  }
  vec_each (node, &graph->nodes) {
    vec_free(&(*node)->inputs);
    vec_free(&(*node)->outputs);
    vec_free(&(*node)->attributes);
    vec_free(&(*node)->blocks);
    free(*node);
  }
  vec_each (block, &graph->blocks)
    free(*block);
  vec_free(&graph->values);
  vec_free(&graph->nodes);
  vec_free(&graph->blocks);
  vec_free(&graph->last_suffix);
  graph_types_free(&graph->types);
  pool_free(&graph->texts);
  pool_free(&graph->names);
  graph->body = NULL;
}

// The first node in the blocks of `node` that come after `done`, or in any of them for NULL.
static GraphNode *first_inside(const GraphNode *node, const GraphBlock *done) {
  vec_each (block, &node->blocks) {
    if (!done && (*block)->first)
      return (*block)->first;
    done = *block == done ? NULL : done;
  }
  return NULL;
}

GraphNode *node_following(const GraphNode *node) {
  for (const GraphBlock *done = NULL; node; done = node->block, node = done->owner) {
    GraphNode *inside = first_inside(node, done);
    if (inside || node->next)
      return inside ? inside : node->next;
  }
  return NULL;
}

const GraphAttribute *node_attribute(const GraphNode *node, const char *name) {
  vec_each (attribute, &node->attributes)
    if (strcmp(attribute->name, name) == 0)
      return attribute;
  return NULL;
}

const GraphAttribute *value_constant(const GraphValue *value) {
  return node_is(value->node, "prim::Constant") ? node_attribute(value->node, "value") : NULL;
}

const GraphType *graph_tensor_type(Graph *graph, const char *dtype, const int64_t *sizes, size_t rank) {
  Buffer text = {0};
  add_tensor_type(&text, dtype, sizes, rank);
  const GraphType *type = graph_type(graph, buffer_text(&text));
  vec_free(&text);
  return type;
}

static void link_before(GraphNode *node, GraphNode *before) {
  GraphBlock *block = node->block = before->block;
  GraphNode **link_back = before == block->results ? &block->last : &before->previous;
  node->next = before == block->results ? NULL : before;
  node->previous = *link_back;
  *(node->previous ? &node->previous->next : &block->first) = node;
  *link_back = node;
}

static void unlink_node(GraphNode *node) {
  *(node->previous ? &node->previous->next : &node->block->first) = node->next;
  *(node->next ? &node->next->previous : &node->block->last) = node->previous;
  node->previous = node->next = NULL;
  node->block = NULL;
}

GraphNode *graph_insert_before(Graph *graph, GraphNode *before, const char *kind) {
  GraphNode *node = new_node(graph, NULL, kind);
  link_before(node, before);
  return node;
}

GraphNode *graph_append(Graph *graph, GraphBlock *block, const char *kind) {
  return graph_insert_before(graph, block->results, kind);
}

void node_add_input(GraphNode *node, GraphValue *value) {
  vec_push(&value->uses, (GraphUse){node, node->inputs.count});
  vec_push(&node->inputs, value);
}

void graph_rename(Graph *graph, GraphValue *value, const char *name) {
  Buffer text = {0};
  if (name && *name) {
    // These would end the name in the graph's text.
    for (const char *p = name; *p; p++)
      vec_push(&text, (unsigned char)*p <= ' ' || strchr(",()%", *p) ? (char)'_' : *p);
  } else {
    buffer_printf(&text, "%u", value->id);
  }
  size_t length = text.count;
  uint32_t stem = pool_intern_slice(&graph->names, buffer_slice(&text)), id = stem;
  while (id < graph->last_suffix.count) {
    text.count = length;
    buffer_printf(&text, ".%u", ++graph->last_suffix.items[stem]);
    id = pool_intern_slice(&graph->names, buffer_slice(&text));
  }
  vec_push(&graph->last_suffix, 0);
  value->name = pool_text(&graph->names, id);
  vec_free(&text);
}

GraphValue *graph_add_output(Graph *graph, GraphNode *node, const GraphType *type, const char *name) {
  GraphValue *value = NEW_ZEROED(GraphValue, 1);
  *value = (GraphValue){
      .id = (uint32_t)graph->values.count, .type = type, .node = node, .position = node->outputs.count};
  graph_rename(graph, value, name);
  vec_push(&graph->values, value);
  vec_push(&node->outputs, value);
  return value;
}

void graph_set_attribute(Graph *graph, GraphNode *node, GraphAttribute attribute) {
  attribute.name = graph_text(graph, attribute.name);
  attribute.text = graph_text(graph, attribute.text);
  Pool *texts = &graph->texts;
  attribute.integers =
      attribute.count
          ? pool_key(texts, pool_intern(texts, attribute.integers, attribute.count * sizeof(int64_t)))
          : NULL;
  GraphAttribute *old = (GraphAttribute *)node_attribute(node, attribute.name);
  if (old)
    *old = attribute;
  else
    vec_push(&node->attributes, attribute);
}

GraphBlock *graph_add_block(Graph *graph, GraphNode *node) {
  GraphBlock *block = new_block(graph);
  block->owner = node;
  block->depth = node->block->depth + 1;
  vec_push(&node->blocks, block);
  return block;
}

GraphBlock *graph_add_subgraph(Graph *graph, GraphNode *node) {
  GraphBlock *block = graph_add_block(graph, node);
  block->is_subgraph = true;
  return block;
}

static GraphValue *constant(Graph *graph, GraphNode *before, const char *type, GraphAttribute *attribute) {
  GraphNode *node = graph_insert_before(graph, before, "prim::Constant");
  if (attribute) {
    attribute->name = "value";
    graph_set_attribute(graph, node, *attribute);
  }
  return graph_add_output(graph, node, graph_type(graph, type), NULL);
}

GraphValue *graph_int(Graph *graph, GraphNode *before, int64_t value) {
  return constant(graph, before, "int", &(GraphAttribute){.kind = ATTRIBUTE_INT, .integer = value});
}

GraphValue *graph_float(Graph *graph, GraphNode *before, double value) {
  return constant(graph, before, "float", &(GraphAttribute){.kind = ATTRIBUTE_FLOAT, .real = value});
}

GraphValue *graph_bool(Graph *graph, GraphNode *before, bool value) {
  return constant(graph, before, "bool", &(GraphAttribute){.kind = ATTRIBUTE_INT, .integer = value});
}

GraphValue *graph_string(Graph *graph, GraphNode *before, const char *value) {
  return constant(graph, before, "str", &(GraphAttribute){.kind = ATTRIBUTE_STRING, .text = value});
}

GraphValue *graph_ints(Graph *graph, GraphNode *before, const int64_t *values, size_t count) {
  return constant(graph, before, "int[]",
                  &(GraphAttribute){.kind = ATTRIBUTE_INTS, .integers = values, .count = count});
}

GraphValue *graph_none(Graph *graph, GraphNode *before) {
  return constant(graph, before, "NoneType", NULL);
}

static void drop_use(const GraphNode *user, size_t position) {
  GraphValue *value = user->inputs.items[position];
  size_t i = value->uses.count - 1;
  while (value->uses.items[i].user != user || value->uses.items[i].position != position)
    i--;
  memmove(value->uses.items + i, value->uses.items + i + 1, (--value->uses.count - i) * sizeof(GraphUse));
}

void node_replace_input(GraphNode *node, size_t position, GraphValue *value) {
  drop_use(node, position);
  node->inputs.items[position] = value;
  vec_push(&value->uses, (GraphUse){node, position});
}

void value_replace_uses(GraphValue *old, GraphValue *replacement) {
  if (old == replacement)
    return;
  vec_each (use, &old->uses) {
    use->user->inputs.items[use->position] = replacement;
    vec_push(&replacement->uses, *use);
  }
  old->uses.count = 0;
}

bool node_has_uses(const GraphNode *node) {
  vec_each (output, &node->outputs)
    if ((*output)->uses.count > 0)
      return true;
  return false;
}

void node_move_before(GraphNode *node, GraphNode *before) {
  if (node == before)
    return;
  unlink_node(node);
  link_before(node, before);
}

static void drop_inputs(GraphNode *node) {
  for (; node->inputs.count > 0; node->inputs.count--)
    drop_use(node, node->inputs.count - 1);
}

void node_remove(GraphNode *node) {
  vec_each (block, &node->blocks) {
    drop_inputs((*block)->results);
    for (GraphNode *inner = (*block)->last, *previous; inner; inner = previous) {
      previous = inner->previous;
      node_remove(inner);
    }
  }
  drop_inputs(node);
  unlink_node(node);
}
