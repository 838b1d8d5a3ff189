// Calls leave no node in a graph: the callee's own nodes take their place.
#include "workloads/engine/jit/script/compiler.h"

#include "model/limits.h"

void callee_add(Compiler *compiler, const Expression *site, const Callee *callee) {
  uint32_t id = pool_intern(&compiler->call_sites, &site, sizeof site);
  vec_extend(&compiler->callees, id + 1, callee);
}

const Callee *callee_of(const Compiler *compiler, const Expression *site) {
  uint32_t id = pool_find(&compiler->call_sites, &site, sizeof site);
  return id == NONE ? NULL : compiler->callees.items[id];
}

bool callee_may_alias(const Callee *callee) {
  const GraphNode *node = block_outputs(callee->graph.body)->items[0]->node;
  return node_is(node, "prim::Param") || node_is(node, "prim::If") || node_is(node, "aten::select") ||
         node_is(node, "aten::__getitem__") || node_is(node, "aten::flatten");
}

typedef struct {
  Compiler *compiler;
  GraphValue **copies; // by the callee's value ids
  const Token *at;
} Inlining;

static bool copy_block(const Inlining *inlining, const GraphBlock *from, GraphBlock *to);

static bool copy_node(const Inlining *inlining, const GraphNode *node, GraphBlock *to) {
  Graph *graph = inlining->compiler->graph;
  GraphNode *copy = graph_append(graph, to, node->kind);
  copy->scope = graph_text(graph, node->scope ? node->scope : inlining->compiler->scope);
  copy->source = graph_text(graph, node->source);
  vec_each (attribute, &node->attributes)
    graph_set_attribute(graph, copy, *attribute);
  vec_each (input, &node->inputs)
    node_add_input(copy, inlining->copies[(*input)->id]);
  vec_each (output, &node->outputs)
    inlining->copies[(*output)->id] = graph_add_output(
        graph, copy, graph_type(graph, (*output)->type->text),
        node_is(node, "prim::GetAttr") && !is_digit(*(*output)->name) ? node_attribute(node, "name")->text
                                                                      : NULL);
  vec_each (block, &node->blocks) {
    GraphBlock *branch = graph_add_block(graph, copy);
    if (!copy_block(inlining, *block, branch))
      return false;
    vec_each (result, block_outputs(*block))
      block_add_output(branch, inlining->copies[(*result)->id]);
  }
  return true;
}

static bool is_plain(const GraphValue *value) {
  return is_number(value) || value->type->kind == TYPE_BOOL;
}

static void share_constant(const Inlining *inlining, const GraphValue *value) {
  const GraphAttribute *constant = value_constant(value);
  inlining->copies[value->id] =
      emit_constant(inlining->compiler, value->type->kind, constant->integer, constant->real, NULL);
}

static bool copy_block(const Inlining *inlining, const GraphBlock *from, GraphBlock *to) {
  Compiler *compiler = inlining->compiler;
  if (to->depth > LIMIT_SCRIPT_DEPTH)
    return fail_at(compiler->error, inlining->at, "branches nest deeper than the limit of %d",
                   LIMIT_SCRIPT_DEPTH);
  block_each (node, from) {
    if (!count_step(compiler, inlining->at))
      return false;
    if (node_is(node, "prim::Constant") && is_plain(node->outputs.items[0]))
      share_constant(inlining, node->outputs.items[0]);
    else if (!copy_node(inlining, node, to))
      return false;
  }
  return true;
}

static bool fits_parameter(const GraphValue *argument, const GraphValue *parameter) {
  TypeKind given = argument->type->kind, wanted = parameter->type->kind;
  return given == wanted || (wanted == TYPE_FLOAT && is_number(argument)) ||
         (wanted == TYPE_INT && given == TYPE_SCALAR);
}

static bool pass_arguments(const Inlining *inlining, const Callee *callee, const GraphValues *arguments) {
  Error *error = inlining->compiler->error;
  const GraphValues *inputs = block_inputs(callee->graph.body);
  size_t count = inputs->count - callee->takes_self;
  if (arguments->count != count)
    return fail_at(error, inlining->at, "this call needs %zu argument%s", count, plural(count));
  if (callee->takes_self)
    inlining->copies[inputs->items[0]->id] = inlining->compiler->self;
  for (size_t i = 0; i < count; i++) {
    const GraphValue *parameter = inputs->items[i + callee->takes_self];
    if (!fits_parameter(arguments->items[i], parameter))
      return fail_at(error, inlining->at, "argument %zu is %s, but its parameter is %s", i + 1,
                     arguments->items[i]->type->text, parameter->type->text);
    inlining->copies[parameter->id] = arguments->items[i];
  }
  return true;
}

GraphValue *emit_inlined(Compiler *compiler, const Callee *callee, const GraphValues *arguments,
                         const Token *at) {
  const GraphBlock *body = callee->graph.body;
  Inlining inlining = {compiler, NEW_ZEROED(GraphValue *, callee->graph.values.count), at};
  GraphValue *result =
      pass_arguments(&inlining, callee, arguments) && copy_block(&inlining, body, compiler->block)
          ? inlining.copies[block_outputs(body)->items[0]->id]
          : NULL;
  free(inlining.copies);
  return result;
}
