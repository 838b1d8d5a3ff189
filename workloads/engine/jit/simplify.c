#include "workloads/engine/jit/simplify.h"

#include "workloads/engine/jit/scalars.h"
#include "workloads/engine/jit/traced_model.h"

// No node that the engine runs has side effects.
static void remove_dead_nodes(GraphBlock *block) {
  for (GraphNode *node = block->last, *previous; node; node = previous) {
    previous = node->previous;
    if (!node_has_uses(node)) {
      node_remove(node);
      continue;
    }
    vec_each (inner, &node->blocks)
      remove_dead_nodes(*inner);
  }
}

void graph_remove_dead_code(Graph *graph) {
  remove_dead_nodes(graph->body);
}

// A branch that holds another keeps its place, since blocks cannot change their depth.
static void inline_branch(GraphNode *node, GraphBlock *taken) {
  block_each (inner, taken) {
    if (inner->blocks.count > 0)
      return;
  }
  block_each (inner, taken) {
    node_move_before(inner, node);
  }
  for (size_t i = 0; i < node->outputs.count && i < block_outputs(taken)->count; i++)
    value_replace_uses(node->outputs.items[i], block_outputs(taken)->items[i]);
}

static void fold_block(Graph *graph, GraphBlock *block) {
  block_each (node, block) {
    Argument args[3] = {0}, result;
    size_t count = node->inputs.count;
    for (size_t i = 0; i < count && i < COUNT_OF(args); i++)
      constant_argument(node->inputs.items[i], &args[i]);
    vec_each (inner, &node->blocks) {
      fold_block(graph, *inner);
      remove_dead_nodes(*inner);
    }
    bool is_idle_dropout =
        node_is(node, "aten::dropout") && count == 3 &&
        ((args[2].type == IS_FLAG && !args[2].integer) || (args[1].type == IS_NUMBER && args[1].number == 0));
    if (node_is(node, "prim::If") && args[0].type == IS_FLAG && node->blocks.count == 2)
      inline_branch(node, node->blocks.items[args[0].integer ? 0 : 1]);
    else if (node->outputs.count == 1 && is_idle_dropout)
      value_replace_uses(node->outputs.items[0], node->inputs.items[0]);
    else if (node->outputs.count == 1 && count <= COUNT_OF(args) &&
             evaluate_scalars(node->kind, args, count, &result))
      value_replace_uses(node->outputs.items[0], argument_constant(graph, node, result));
  }
}

void graph_fold_constants(Graph *graph) {
  fold_block(graph, graph->body);
  graph_remove_dead_code(graph);
}
