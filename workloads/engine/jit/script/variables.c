#include "workloads/engine/jit/script/compiler.h"

static uint32_t find_name(const Compiler *compiler, const Token *name) {
  return pool_find(&compiler->names, name->text.begin, slice_length(name->text));
}

static Binding *binding_at(const Bindings *bindings, uint32_t id) {
  return id < bindings->count ? bindings->items[id] : NULL;
}

static Binding *new_binding(Compiler *compiler, Binding binding) {
  return ARENA_CLONE(&compiler->arena, binding);
}

// A value is named after the first variable that holds it. Constants serve many.
static void name_value(Compiler *compiler, GraphValue *value, const Token *name) {
  if (!is_digit(*value->name) || value_constant(value))
    return;
  Buffer text = {0};
  buffer_add_utf8(&text, name->text);
  graph_rename(compiler->graph, value, buffer_text(&text));
  vec_free(&text);
}

bool variable_exists(const Compiler *compiler, const Token *name) {
  return binding_at(&compiler->bindings, find_name(compiler, name));
}

static GraphValue *resolve(Compiler *compiler, Binding *binding, const Token *name) {
  if (!binding) {
    error_set_at(compiler->error, name, "'%.*s' is %s", TOKEN_TEXT(name),
                 variable_exists(compiler, name) ? "not assigned in every branch before this"
                                                 : "no parameter or variable of the function");
    return NULL;
  }
  if (binding->value)
    return binding->value;
  GraphValue *sides[2] = {resolve(compiler, binding->sides[0], name)};
  sides[1] = sides[0] ? resolve(compiler, binding->sides[1], name) : NULL;
  binding->value =
      sides[1] ? join_branches(compiler, binding->branching, sides, name, "this variable") : NULL;
  if (binding->value)
    name_value(compiler, binding->value, name);
  return binding->value;
}

GraphValue *variable_read(Compiler *compiler, const Token *name) {
  return resolve(compiler, binding_at(&compiler->bindings, find_name(compiler, name)), name);
}

void variable_write(Compiler *compiler, const Token *name, GraphValue *value) {
  uint32_t id = pool_intern_slice(&compiler->names, name->text);
  vec_extend(&compiler->bindings, id + 1, NULL);
  compiler->bindings.items[id] = new_binding(compiler, (Binding){.value = value});
  name_value(compiler, value, name);
}

void variables_merge(Compiler *compiler, GraphNode *branching, Bindings *after_first) {
  Bindings *bindings = &compiler->bindings;
  vec_extend(bindings, after_first->count, NULL);
  for (uint32_t id = 0; id < bindings->count; id++) {
    Binding *first = binding_at(after_first, id), *second = bindings->items[id];
    if (first != second)
      bindings->items[id] =
          new_binding(compiler, (Binding){.branching = branching, .sides = {first, second}});
  }
  vec_free(after_first);
}

void variable_mark_shared(Compiler *compiler, const Token *name) {
  uint32_t id = pool_intern_slice(&compiler->names, name->text);
  vec_extend(&compiler->is_shared, id + 1, false);
  compiler->is_shared.items[id] = true;
}

void variable_note_sharing(Compiler *compiler, const Token *name, const Expression *value) {
  if (value->kind == EXPRESSION_NAME && find_name(compiler, name) != find_name(compiler, value->token)) {
    variable_mark_shared(compiler, name);
    variable_mark_shared(compiler, value->token);
  } else if (value->kind == EXPRESSION_INDEX ||
             (value->kind == EXPRESSION_SIGN && token_is(value->token, "+"))) {
    variable_note_sharing(compiler, name, value->operands[0]);
  } else if (value->kind == EXPRESSION_CONDITIONAL) {
    variable_note_sharing(compiler, name, value->operands[1]);
    variable_note_sharing(compiler, name, value->operands[2]);
  } else if (value->kind == EXPRESSION_CALL && callee_of(compiler, value) &&
             callee_may_alias(callee_of(compiler, value))) {
    for (size_t i = 1; i < MOST_OPERANDS && value->operands[i]; i++)
      variable_note_sharing(compiler, name, value->operands[i]);
  } else if (value->kind == EXPRESSION_CALL && token_is(value->operands[0]->token, "flatten") &&
             !callee_of(compiler, value)) {
    const Expression *owner = value->operands[0]->operands[0];
    variable_note_sharing(compiler, name,
                          token_is(owner->token, "torch") && value->operands[1] ? value->operands[1] : owner);
  }
}

bool variable_is_shared(const Compiler *compiler, const Token *name) {
  uint32_t id = find_name(compiler, name);
  return id < compiler->is_shared.count && compiler->is_shared.items[id];
}
