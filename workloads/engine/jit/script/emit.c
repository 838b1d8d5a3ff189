#include "workloads/engine/jit/script/compiler.h"

#include "model/limits.h"

void compiler_free(Compiler *compiler) {
  pool_free(&compiler->constant_keys);
  vec_free(&compiler->constants);
  pool_free(&compiler->names);
  vec_free(&compiler->bindings);
  vec_free(&compiler->is_shared);
  pool_free(&compiler->call_sites);
  vec_free(&compiler->callees);
  arena_free(&compiler->arena);
}

bool count_step(Compiler *compiler, const Token *at) {
  return ++*compiler->steps <= LIMIT_SCRIPT_STEPS ||
         fail_at(compiler->error, at, "the function is past the limit of %d statements and operations",
                 LIMIT_SCRIPT_STEPS);
}

static void set_source(Compiler *compiler, GraphNode *node, const Token *at) {
  Buffer source = {0};
  buffer_add_utf8(&source, slice_of(compiler->file_name));
  buffer_printf(&source, ":%u:%u", at->line, at->column);
  node->source = graph_text(compiler->graph, buffer_text(&source));
  vec_free(&source);
}

static GraphNode *emit_node(Compiler *compiler, const char *kind, const Token *at) {
  GraphNode *node = graph_append(compiler->graph, compiler->block, kind);
  set_source(compiler, node, at);
  node->scope = graph_text(compiler->graph, compiler->scope);
  return node;
}

GraphValue *emit_op(Compiler *compiler, const char *kind, const Token *at, const char *type,
                    GraphValue *const *inputs) {
  GraphNode *node = emit_node(compiler, kind, at);
  for (; *inputs; inputs++)
    node_add_input(node, *inputs);
  return graph_add_output(compiler->graph, node, graph_type(compiler->graph, type), NULL);
}

GraphValue *emit_constant(Compiler *compiler, TypeKind type, int64_t integer, double real, const Token *at) {
  const struct {
    int64_t type, integer;
    double real;
  } key = {type, integer, real};
  GraphValues *constants = &compiler->constants;
  uint32_t id = pool_intern(&compiler->constant_keys, &key, sizeof key);
  if (id == constants->count) {
    Graph *graph = compiler->graph;
    GraphNode *before = constants->count ? vec_last(constants)->node->next : graph->body->first;
    before = before ? before : graph->body->results;
    vec_push(constants, type == TYPE_FLOAT  ? graph_float(graph, before, real)
                        : type == TYPE_BOOL ? graph_bool(graph, before, integer)
                                            : graph_int(graph, before, integer));
  }
  if (at && !constants->items[id]->node->source)
    set_source(compiler, constants->items[id]->node, at);
  return constants->items[id];
}

GraphNode *emit_if(Compiler *compiler, GraphValue *condition, const Token *at) {
  GraphNode *node = emit_node(compiler, "prim::If", at);
  node_add_input(node, condition);
  graph_add_block(compiler->graph, node);
  graph_add_block(compiler->graph, node);
  return node;
}

GraphValue *join_branches(Compiler *compiler, GraphNode *branching, GraphValue *const sides[2],
                          const Token *at, const char *what) {
  size_t wider = sides[1]->type->kind == TYPE_SCALAR;
  const GraphType *type = sides[wider]->type;
  if (sides[0]->type != sides[1]->type && !(type->kind == TYPE_SCALAR && is_number(sides[!wider]))) {
    error_set_at(compiler->error, at, "%s is %s in one branch and %s in the other", what,
                 sides[0]->type->text, sides[1]->type->text);
    return NULL;
  }
  for (size_t i = 0; i < 2; i++)
    block_add_output(branching->blocks.items[i], sides[i]);
  return graph_add_output(compiler->graph, branching, type, NULL);
}
