#include "workloads/engine/jit/optimize.h"

#include "workloads/engine/jit/simplify.h"
#include "workloads/engine/jit/traced_model.h"

// The node that makes this node's first input, if it is of the kind and works for this node alone.
static GraphNode *sole_producer(const GraphNode *node, const char *kind, size_t input_count) {
  const GraphValue *value = node->inputs.count ? node->inputs.items[0] : NULL;
  return value && value->uses.count == 1 && node_is(value->node, kind) &&
                 value->node->inputs.count == input_count && value->node->block == node->block &&
                 node->outputs.count == 1
             ? value->node
             : NULL;
}

// Puts a new node in the place of `old`, with the scope and source of `like`.
static GraphNode *replace(Graph *graph, GraphNode *old, const char *kind, const GraphNode *like,
                          GraphValue *const *inputs, size_t count) {
  GraphNode *node = graph_insert_before(graph, old, kind);
  node->scope = like->scope;
  node->source = like->source;
  for (size_t i = 0; i < count; i++)
    node_add_input(node, inputs[i]);
  value_replace_uses(old->outputs.items[0], graph_add_output(graph, node, old->outputs.items[0]->type, NULL));
  node_remove(old);
  return node;
}

static bool is_one(const GraphValue *value) {
  Argument constant;
  return constant_argument(value, &constant) && (constant.type == IS_INTEGER || constant.type == IS_NUMBER) &&
         number_of(constant) == 1;
}

static void fuse_pair(Graph *graph, GraphNode *node) {
  GraphNode *first;
  if (node_is(node, "aten::relu") && (first = sole_producer(node, "aten::linear", 3))) {
    replace(graph, node, OP_LINEAR_RELU.name, first, first->inputs.items, 3);
  } else if (node_is(node, "aten::layer_norm") && node->inputs.count == 5 &&
             (first = sole_producer(node, "aten::add", 3)) &&
             first->inputs.items[1]->type->kind == TYPE_TENSOR && is_one(first->inputs.items[2])) {
    GraphValue *const *in = node->inputs.items;
    replace(graph, node, OP_ADD_LAYER_NORM.name, node,
            (GraphValue *[]){first->inputs.items[0], in[1], in[2], in[3], in[4], first->inputs.items[1]}, 6);
  } else if (node_is(node, "aten::max_pool2d") && node->inputs.count == 2 &&
             (first = sole_producer(node, "aten::relu", 1))) {
    // The two commute, and after pooling there is a fraction of the values to rectify.
    GraphValue *pooled = node->outputs.items[0];
    GraphNode *rectify =
        graph_insert_before(graph, node->next ? node->next : node->block->results, first->kind);
    rectify->scope = first->scope;
    rectify->source = first->source;
    value_replace_uses(pooled, graph_add_output(graph, rectify, pooled->type, NULL));
    node_add_input(rectify, pooled);
    node_replace_input(node, 0, first->inputs.items[0]);
  }
}

typedef struct {
  Vec(GraphNode *) nodes; // last first
  GraphValues operands;
} Chain;

static PointOp point_op_of(const GraphNode *node) {
  for (PointOp op = POINT_NEG; op <= POINT_DIV && starts_with(node->kind, "aten::"); op++) {
    size_t inputs = (size_t)point_op_argument_count(op);
    if (strcmp(node->kind + strlen("aten::"), point_op_name(op)) == 0 && node->inputs.count == inputs &&
        node->outputs.count == 1 && node->inputs.items[0]->type->kind == TYPE_TENSOR &&
        (inputs < 3 || is_one(node->inputs.items[2])))
      return op;
  }
  return POINT_COUNT;
}

static size_t operands_of(const GraphNode *node) {
  return min_size(node->inputs.count, 2);
}

static size_t position_in_chain(const Chain *chain, const GraphNode *node) {
  size_t i = 0;
  while (i < chain->nodes.count && chain->nodes.items[i] != node)
    i++;
  return i;
}

static uint8_t register_of(Chain *chain, GraphValue *value) {
  size_t position = position_in_chain(chain, value->node), operand = 0;
  if (position < chain->nodes.count)
    return (uint8_t)RESULT(chain->nodes.count - 1 - position);
  while (operand < chain->operands.count && chain->operands.items[operand] != value)
    operand++;
  vec_extend(&chain->operands, operand + 1, value);
  return (uint8_t)operand;
}

static Program program_of(Chain *chain) {
  Program program = {0};
  chain->operands.count = 0;
  for (size_t i = chain->nodes.count; i-- > 0;) {
    const GraphNode *node = chain->nodes.items[i];
    uint8_t a = register_of(chain, node->inputs.items[0]),
            b = register_of(chain, node->inputs.items[operands_of(node) - 1]);
    program.instructions[program.count++] = (Instruction){(uint8_t)point_op_of(node), a, b};
  }
  return program;
}

static bool serves_only(const Chain *chain, const GraphNode *node) {
  bool serves = node->outputs.items[0]->uses.count > 0;
  vec_each (use, &node->outputs.items[0]->uses)
    serves &= position_in_chain(chain, use->user) < chain->nodes.count;
  return serves;
}

// Returns the node that now stands in the place of `last`.
static GraphNode *fuse_chain(Graph *graph, GraphNode *last) {
  enum { FURTHEST = 256 };
  Chain chain = {0};
  vec_push(&chain.nodes, last);
  GraphNode *node = last->previous;
  for (int distance = 0; node && distance < FURTHEST && chain.nodes.count < MAX_INSTRUCTIONS;
       node = node->previous, distance++) {
    if (point_op_of(node) == POINT_COUNT || compare_text(node->scope, last->scope) != 0 ||
        !serves_only(&chain, node))
      continue;
    vec_push(&chain.nodes, node);
    program_of(&chain);
    chain.nodes.count -= chain.operands.count > MAX_OPERANDS;
  }
  if (chain.nodes.count > 1) {
    Program program = program_of(&chain);
    Buffer text = {0};
    program_print(&program, &text);
    GraphValue *inputs[1 + MAX_OPERANDS] = {graph_string(graph, last, buffer_text(&text))};
    memcpy(inputs + 1, chain.operands.items, chain.operands.count * sizeof *inputs);
    last = replace(graph, last, OP_FUSED_POINTWISE.name, last, inputs, 1 + chain.operands.count);
    for (size_t i = 1; i < chain.nodes.count; i++)
      node_remove(chain.nodes.items[i]);
    vec_free(&text);
  }
  vec_free(&chain.nodes);
  vec_free(&chain.operands);
  return last;
}

static void fuse_pairs(Graph *graph, GraphBlock *block) {
  block_each (node, block) {
    vec_each (inner, &node->blocks)
      fuse_pairs(graph, *inner);
    fuse_pair(graph, node);
  }
}

static void fuse_chains(Graph *graph, GraphBlock *block) {
  for (GraphNode *node = block->last; node; node = node->previous) {
    vec_each (inner, &node->blocks)
      fuse_chains(graph, *inner);
    if (point_op_of(node) != POINT_COUNT)
      node = fuse_chain(graph, node);
  }
}

void graph_optimize(Graph *graph) {
  graph_fold_constants(graph);
  fuse_pairs(graph, graph->body);
  graph_remove_dead_code(graph);
  fuse_chains(graph, graph->body);
  graph_remove_dead_code(graph);
}
