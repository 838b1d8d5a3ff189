// Which nodes each operator and function becomes for each type of operand. They are PyTorch's choices.
#include "workloads/engine/jit/script/compiler.h"

#include <stdio.h>

#define UNARY_FUNCTIONS "relu tanh sigmoid exp neg"
#define BINARY_FUNCTIONS "add sub mul div"

enum { KIND_SIZE = 32 };

static GraphValue *refuse_operands(Compiler *compiler, const Token *at, const char *action,
                                   const GraphValue *left, const GraphValue *right) {
  error_set_at(compiler->error, at, "cannot %s %s and %s", action, left->type->text, right->type->text);
  return NULL;
}

static const char *type_of_arithmetic(const char *name, const GraphValue *left, const GraphValue *right) {
  TypeKind a = left->type->kind, b = right->type->kind;
  return a == TYPE_TENSOR                       ? "Tensor"
         : strcmp(name, "div") == 0             ? "float"
         : a == TYPE_SCALAR || b == TYPE_SCALAR ? "Scalar"
         : a == TYPE_FLOAT || b == TYPE_FLOAT   ? "float"
                                                : "int";
}

GraphValue *emit_arithmetic(Compiler *compiler, const char *name, GraphValue *left, GraphValue *right,
                            const Token *at) {
  if (!(is_tensor(left) || is_number(left)) || !(is_tensor(right) || is_number(right)))
    return refuse_operands(compiler, at, "do arithmetic on", left, right);
  bool is_sub = strcmp(name, "sub") == 0, is_div = strcmp(name, "div") == 0,
       is_add = strcmp(name, "add") == 0;
  // The tensor comes first: 2 - x is -x + 2, and 2 / x is (1 / x) * 2.
  if (is_tensor(right) && !is_tensor(left)) {
    if (is_sub || is_div)
      right = emit_op(compiler, is_sub ? "aten::neg" : "aten::reciprocal", at, "Tensor", OPERANDS(right));
    return emit_arithmetic(compiler, is_sub || is_add ? "add" : "mul", right, left, at);
  }
  GraphValue *alpha =
      is_tensor(left) && (is_add || is_sub) ? emit_constant(compiler, TYPE_INT, 1, 0, NULL) : NULL;
  char kind[KIND_SIZE];
  snprintf(kind, sizeof kind, "aten::%s", name);
  return emit_op(compiler, kind, at, type_of_arithmetic(name, left, right), OPERANDS(left, right, alpha));
}

GraphValue *emit_comparison(Compiler *compiler, const Expression *comparison, GraphValue *left,
                            GraphValue *right) {
  static const struct {
    const char *symbol, *kind;
  } KINDS[] = {{"<", "aten::lt"},  {"<=", "aten::le"}, {">", "aten::gt"},
               {">=", "aten::ge"}, {"==", "aten::eq"}, {"!=", "aten::ne"}};
  if (is_tensor(left) || is_tensor(right)) {
    error_set_at(compiler->error, comparison->start,
                 "a tensor can be compared only in a condition; take its number with .item()");
    return NULL;
  }
  bool are_bools = left->type->kind == TYPE_BOOL && right->type->kind == TYPE_BOOL;
  if (are_bools ? !token_is_any(comparison->token, "== !=") : !is_number(left) || !is_number(right))
    return refuse_operands(compiler, comparison->start, "compare", left, right);
  size_t i = 0;
  while (i + 1 < COUNT_OF(KINDS) && !token_is(comparison->token, KINDS[i].symbol))
    i++;
  return emit_op(compiler, KINDS[i].kind, comparison->start, "bool", OPERANDS(left, right));
}

GraphValue *emit_item(Compiler *compiler, GraphValue *value, const Token *at) {
  return is_tensor(value) ? emit_op(compiler, "aten::item", at, "Scalar", OPERANDS(value)) : value;
}

GraphValue *emit_pair(Compiler *compiler, int64_t size) {
  return graph_ints(compiler->graph, compiler->block->results, (int64_t[]){size, size}, 2);
}

static GraphValue *emit_flatten(Compiler *compiler, const Token *name, const GraphValues *arguments,
                                const Token *at) {
  bool fits = arguments->count >= 1 && arguments->count <= 3 && is_tensor(arguments->items[0]);
  for (size_t i = 1; i < arguments->count; i++)
    fits = fits && arguments->items[i]->type->kind == TYPE_INT;
  if (!fits)
    return error_set_at(compiler->error, name, "flatten takes a tensor, and its first and last axis"), NULL;
  GraphValue *first =
      arguments->count > 1 ? arguments->items[1] : emit_constant(compiler, TYPE_INT, 0, 0, NULL);
  GraphValue *last =
      arguments->count > 2 ? arguments->items[2] : emit_constant(compiler, TYPE_INT, -1, 0, NULL);
  return emit_op(compiler, "aten::flatten", at, "Tensor", OPERANDS(arguments->items[0], first, last));
}

static GraphValue *emit_max_pool(Compiler *compiler, const Token *name, const GraphValues *arguments,
                                 const Token *at) {
  if (arguments->count != 2 || !is_tensor(arguments->items[0]) ||
      arguments->items[1]->type->kind != TYPE_INT || !value_constant(arguments->items[1]))
    return error_set_at(compiler->error, name, "max_pool2d takes a tensor, and its window as a constant int"),
           NULL;
  GraphValue *window = emit_pair(compiler, value_constant(arguments->items[1])->integer);
  return emit_op(compiler, "aten::max_pool2d", at, "Tensor", OPERANDS(arguments->items[0], window));
}

GraphValue *emit_call(Compiler *compiler, const Token *name, const GraphValues *arguments, const Token *at) {
  if (token_is(name, "flatten"))
    return emit_flatten(compiler, name, arguments, at);
  if (token_is(name, "max_pool2d"))
    return emit_max_pool(compiler, name, arguments, at);
  size_t count = token_is_any(name, BINARY_FUNCTIONS) ? 2 : token_is_any(name, UNARY_FUNCTIONS " item");
  if (count == 0) {
    error_set_at(compiler->error, name,
                 "'%.*s' is outside the script subset, which has " UNARY_FUNCTIONS " " BINARY_FUNCTIONS
                 " flatten max_pool2d and item",
                 TOKEN_TEXT(name));
    return NULL;
  }
  if (arguments->count != count || !is_tensor(arguments->items[0])) {
    error_set_at(compiler->error, name, "%.*s takes %s", TOKEN_TEXT(name),
                 count == 1 ? "one tensor" : "a tensor, and a tensor or a number");
    return NULL;
  }
  char kind[KIND_SIZE];
  snprintf(kind, sizeof kind, "aten::%.*s", TOKEN_TEXT(name));
  GraphValue *first = arguments->items[0];
  if (count == 2)
    return emit_arithmetic(compiler, kind + strlen("aten::"), first, arguments->items[1], at);
  return token_is(name, "item") ? emit_item(compiler, first, at)
                                : emit_op(compiler, kind, at, "Tensor", OPERANDS(first));
}

GraphValue *emit_index(Compiler *compiler, GraphValue *indexed, GraphValue *index, const Token *at) {
  if (index->type->kind != TYPE_INT || !(is_tensor(indexed) || indexed->type->kind == TYPE_LIST)) {
    error_set_at(compiler->error, at, "cannot index %s with %s; only a tensor or a list, with an int",
                 indexed->type->text, index->type->text);
    return NULL;
  }
  if (!is_tensor(indexed))
    return emit_op(compiler, "aten::__getitem__", at, "Tensor", OPERANDS(indexed, index));
  GraphValue *dimension = emit_constant(compiler, TYPE_INT, 0, 0, NULL);
  return emit_op(compiler, "aten::select", at, "Tensor", OPERANDS(indexed, dimension, index));
}
