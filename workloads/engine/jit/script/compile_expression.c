#include "workloads/engine/jit/script/compiler.h"

typedef GraphValue *Compile(Compiler *compiler, const Expression *expression);

static GraphValue *refuse(Compiler *compiler, const Token *at, const char *message) {
  error_set_at(compiler->error, at, "%s", message);
  return NULL;
}

// `at` is the literal, or the minus sign before it.
static GraphValue *compile_literal(Compiler *compiler, const Token *token, const Token *at) {
  Literal literal;
  return read_literal(token, at != token, &literal, compiler->error)
             ? emit_constant(compiler, literal.type, literal.integer, literal.real, at)
             : NULL;
}

static GraphValue *compile_sign(Compiler *compiler, const Expression *sign) {
  const Expression *operand = sign->operands[0];
  bool is_minus = token_is(sign->token, "-");
  if (is_minus && operand->token->kind == TOKEN_NUMBER && operand->kind == EXPRESSION_LITERAL)
    return compile_literal(compiler, operand->token, sign->token);
  GraphValue *value = compile_expression(compiler, operand);
  if (value && !is_tensor(value) && !is_number(value))
    return refuse(compiler, sign->start, "only a tensor or a number can have a sign");
  return value && is_minus ? emit_op(compiler, "aten::neg", sign->start, value->type->text, OPERANDS(value))
                           : value;
}

// In a condition, a tensor stands for its one element.
static GraphValue *compile_binary(Compiler *compiler, const Expression *expression, bool is_condition) {
  GraphValue *sides[2];
  for (size_t i = 0; i < 2; i++) {
    sides[i] = compile_expression(compiler, expression->operands[i]);
    if (!sides[i])
      return NULL;
    sides[i] = is_condition ? emit_item(compiler, sides[i], expression->operands[i]->start) : sides[i];
  }
  if (expression->kind == EXPRESSION_COMPARISON)
    return emit_comparison(compiler, expression, sides[0], sides[1]);
  if (expression->kind == EXPRESSION_INDEX)
    return emit_index(compiler, sides[0], sides[1], expression->start);
  char symbol = *expression->token->text.begin;
  const char *name = symbol == '+' ? "add" : symbol == '-' ? "sub" : symbol == '*' ? "mul" : "div";
  return emit_arithmetic(compiler, name, sides[0], sides[1], expression->start);
}

// A branch that has no expression gives what the condition was.
static GraphValue *compile_choice(Compiler *compiler, GraphValue *condition,
                                  const Expression *const branches[2], Compile *compile, const Token *at) {
  if (!condition)
    return NULL;
  GraphNode *branching = emit_if(compiler, condition, at);
  GraphValue *sides[2];
  for (size_t i = 0; i < 2; i++) {
    compiler->block = branching->blocks.items[i];
    sides[i] =
        branches[i] ? compile(compiler, branches[i]) : emit_constant(compiler, TYPE_BOOL, i == 0, 0, at);
    if (!sides[i])
      return NULL;
  }
  compiler->block = branching->block;
  return join_branches(compiler, branching, sides, at, "this expression");
}

static GraphValue *compile_bool(Compiler *compiler, const Expression *expression) {
  GraphValue *value = compile_expression(compiler, expression);
  return !value || value->type->kind == TYPE_BOOL
             ? value
             : refuse(compiler, expression->start, "outside a condition, 'and' and 'or' take bools");
}

static GraphValue *compile_logic(Compiler *compiler, const Expression *logic, Compile *compile) {
  const Expression *branches[2] = {0};
  branches[token_is(logic->token, "or")] = logic->operands[1];
  return compile_choice(compiler, compile(compiler, logic->operands[0]), branches, compile, logic->start);
}

// torch, F, nn.functional and torch.nn.functional, unless a variable has that name.
static bool is_module(const Compiler *compiler, const Expression *expression) {
  if (expression->kind == EXPRESSION_MEMBER)
    return token_is_any(expression->token, "nn functional") && is_module(compiler, expression->operands[0]);
  return expression->kind == EXPRESSION_NAME && token_is_any(expression->token, "torch F nn") &&
         !variable_exists(compiler, expression->token);
}

// A default is worked out where the function is defined, so only one that needs no variable can stand here.
static bool is_plain_number(const Expression *expression) {
  return expression && (expression->kind == EXPRESSION_SIGN ? is_plain_number(expression->operands[0])
                                                            : expression->kind == EXPRESSION_LITERAL);
}

static GraphValue *compile_call(Compiler *compiler, const Expression *call) {
  const Expression *target = call->operands[0];
  const Callee *callee = callee_of(compiler, call);
  if (!callee && target->kind != EXPRESSION_MEMBER)
    return refuse(compiler, call->start,
                  "this call is outside the script subset; call functions as torch.relu(x) or x.relu()");
  GraphValue *values[MOST_OPERANDS];
  GraphValues arguments = {values, 0, MOST_OPERANDS};
  for (size_t i = callee || is_module(compiler, target->operands[0]); i < MOST_OPERANDS; i++) {
    const Expression *argument = i ? call->operands[i] : target->operands[0];
    size_t position = arguments.count + (callee && callee->takes_self);
    if (!argument && callee && position < callee->function.parameters.count &&
        is_plain_number(callee->function.parameters.items[position].usual))
      argument = callee->function.parameters.items[position].usual;
    if (!argument)
      break;
    values[arguments.count] = compile_expression(compiler, argument);
    if (!values[arguments.count++])
      return NULL;
  }
  return callee ? emit_inlined(compiler, callee, &arguments, call->start)
                : emit_call(compiler, target->token, &arguments, call->start);
}

GraphValue *compile_expression(Compiler *compiler, const Expression *expression) {
  if (!count_step(compiler, expression->start))
    return NULL;
  GraphValue *truth;
  switch (expression->kind) {
  case EXPRESSION_NAME:
    return variable_read(compiler, expression->token);
  case EXPRESSION_LITERAL:
    return compile_literal(compiler, expression->token, expression->token);
  case EXPRESSION_SIGN:
    return compile_sign(compiler, expression);
  case EXPRESSION_NOT:
    truth = compile_condition(compiler, expression->operands[0]);
    return truth ? emit_op(compiler, "aten::__not__", expression->start, "bool", OPERANDS(truth)) : NULL;
  case EXPRESSION_LOGIC:
    return compile_logic(compiler, expression, compile_bool);
  case EXPRESSION_CONDITIONAL:
    truth = compile_condition(compiler, expression->operands[0]);
    return compile_choice(compiler, truth, expression->operands + 1, compile_expression, expression->start);
  case EXPRESSION_CALL:
    return compile_call(compiler, expression);
  case EXPRESSION_MEMBER:
    if (callee_of(compiler, expression))
      return emit_inlined(compiler, callee_of(compiler, expression), &(GraphValues){0}, expression->start);
    error_set_at(compiler->error, expression->token, "the attribute '%.*s' is outside the script subset",
                 TOKEN_TEXT(expression->token));
    return NULL;
  default:
    return compile_binary(compiler, expression, false);
  }
}

GraphValue *compile_condition(Compiler *compiler, const Expression *expression) {
  if (expression->kind == EXPRESSION_LOGIC)
    return compile_logic(compiler, expression, compile_condition);
  if (expression->kind == EXPRESSION_COMPARISON)
    return compile_binary(compiler, expression, true);
  GraphValue *value = compile_expression(compiler, expression);
  if (!value || value->type->kind == TYPE_BOOL)
    return value;
  value = emit_item(compiler, value, expression->start);
  if (!is_number(value))
    return refuse(compiler, expression->start, "a list cannot be a condition");
  GraphValue *zero = emit_constant(compiler, TYPE_INT, 0, 0, NULL);
  return emit_op(compiler, "aten::ne", expression->start, "bool", OPERANDS(value, zero));
}
