// Compiles statements. A graph has no early exit, so what follows an `if` that may return goes into each of
// its branches that does not.
#include "workloads/engine/jit/script/compiler.h"

#include "model/limits.h"

// What is left to run: the rest of a list of statements, then the rest of the list around that.
typedef struct Remainder {
  const Statement *first;
  const struct Remainder *outer;
} Remainder;

static bool check_annotation(Compiler *compiler, const GraphValue *value, const char *type, const Token *at) {
  return !type || strcmp(type, value->type->text) == 0 ||
         (value->type->kind == TYPE_SCALAR && (strcmp(type, "int") == 0 || strcmp(type, "float") == 0)) ||
         fail_at(compiler->error, at, "this is %s, but the annotation says %s", value->type->text, type);
}

static bool compile_assignment(Compiler *compiler, const Statement *statement) {
  const Token *name = statement->start;
  GraphValue *value = compile_expression(compiler, statement->value);
  if (!value || !check_annotation(compiler, value, statement->type, statement->value->start))
    return false;
  // Python would change the tensor in place. A new tensor is the same only if no other variable sees the old.
  if (statement->kind == STATEMENT_UPDATE && is_tensor(value) && variable_is_shared(compiler, name))
    return fail_at(compiler->error, name,
                   "'%.*s' shares its memory with another variable, and changing it in place is outside the "
                   "script subset; assign a new tensor, as in y = y + 1",
                   TOKEN_TEXT(name));
  if (!is_number(value))
    variable_note_sharing(compiler, name, statement->value);
  variable_write(compiler, name, value);
  return true;
}

// Runs the statements and, if `result` is given, the remainder, up to a return, whose value it gets.
static bool compile_statements(Compiler *compiler, const ScriptFunction *function, Remainder remainder,
                               GraphValue **result);

static bool compile_if(Compiler *compiler, const ScriptFunction *function, const Statement *statement,
                       const Remainder *after, GraphValue **result) {
  if (compiler->block->depth == LIMIT_SCRIPT_DEPTH)
    return fail_at(compiler->error, statement->start,
                   "branches and early returns nest deeper than the limit of %d", LIMIT_SCRIPT_DEPTH);
  GraphValue *condition = compile_condition(compiler, statement->value), *results[2] = {0};
  if (!condition)
    return false;
  GraphNode *branching = emit_if(compiler, condition, statement->start);
  Bindings other = {0};
  vec_each (binding, &compiler->bindings)
    vec_push(&other, *binding);
  bool succeeded = true;
  for (size_t i = 0; i < 2 && succeeded; i++) {
    if (i == 1) {
      Bindings after_first = compiler->bindings;
      compiler->bindings = other;
      other = after_first;
    }
    compiler->block = branching->blocks.items[i];
    succeeded = compile_statements(compiler, function, (Remainder){statement->branches[i], after},
                                   result ? &results[i] : NULL);
  }
  compiler->block = branching->block;
  variables_merge(compiler, branching, &other);
  if (!succeeded || !result)
    return succeeded;
  *result = join_branches(compiler, branching, results, statement->start, "the result");
  return *result;
}

static bool compile_statements(Compiler *compiler, const ScriptFunction *function, Remainder remainder,
                               GraphValue **result) {
  for (;;) {
    while (!remainder.first && remainder.outer)
      remainder = *remainder.outer;
    const Statement *statement = remainder.first;
    if (!statement)
      return !result || fail_at(compiler->error, function->name, "%.*s can reach its end without a return",
                                TOKEN_TEXT(function->name));
    remainder.first = statement->next;
    if (!count_step(compiler, statement->start))
      return false;
    if (result && statement->kind == STATEMENT_RETURN) {
      *result = compile_expression(compiler, statement->value);
      return *result && check_annotation(compiler, *result, function->result_type, statement->value->start);
    }
    if (statement->holds_return)
      return compile_if(compiler, function, statement, &remainder, result);
    if (!(statement->kind == STATEMENT_IF ? compile_if(compiler, function, statement, NULL, NULL)
                                          : compile_assignment(compiler, statement)))
      return false;
  }
}

bool compile_function(Compiler *compiler, const ScriptFunction *function, bool is_called) {
  Graph *graph = compiler->graph;
  vec_each (parameter, &function->parameters) {
    if (compiler->self && parameter == function->parameters.items)
      continue;
    if (variable_exists(compiler, parameter->name))
      return fail_at(compiler->error, parameter->name, "two parameters are named '%.*s'",
                     TOKEN_TEXT(parameter->name));
    if (!count_step(compiler, parameter->name))
      return false;
    variable_write(compiler, parameter->name,
                   graph_add_input(graph, graph->body, graph_type(graph, parameter->type), NULL));
    if (is_called)
      variable_mark_shared(compiler, parameter->name);
  }
  GraphValue *result;
  if (!compile_statements(compiler, function, (Remainder){function->body, NULL}, &result))
    return false;
  block_add_output(graph->body, result);
  return true;
}
