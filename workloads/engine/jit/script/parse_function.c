#include "workloads/engine/jit/script/parser.h"

#include "model/limits.h"

// A list of statements while it is being parsed.
typedef struct {
  const Statement **end;
  bool holds_return;
  unsigned depth;
} Suite;

static bool take_tensor_type(Parser *parser) {
  if (token_is(parser->next, "torch") && token_is(parser->next + 1, "."))
    parser->next += 2;
  return take_token(parser, "Tensor");
}

static bool parse_type(Parser *parser, const char **type) {
  static const char *const NUMBERS[] = {"int", "float", "bool"};
  const Token *start = parser->next;
  for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
    *type = NUMBERS[i];
    if (take_token(parser, *type))
      return true;
  }
  if (token_is(parser->next, "typing") && token_is(parser->next + 1, "."))
    parser->next += 2;
  bool is_list = take_token(parser, "List list");
  *type = is_list ? "Tensor[]" : "Tensor";
  return (is_list ? take_token(parser, "[") && take_tensor_type(parser) && take_token(parser, "]")
                  : take_tensor_type(parser)) ||
         fail_at(
             parser->error, start,
             "this type is outside the script subset, which has Tensor, List[Tensor], int, float and bool");
}

static bool end_line(Parser *parser) {
  if (parser->next->kind != TOKEN_LINE_END)
    return refuse_next(parser, "the end of the line");
  parser->next++;
  return true;
}

static Statement *add_statement(Parser *parser, Suite *suite, Statement statement) {
  Statement *added = ARENA_CLONE(parser->arena, statement);
  *suite->end = added;
  suite->end = &added->next;
  return added;
}

static bool parse_assignment(Parser *parser, Statement *statement) {
  const Expression *target = parse_expression(parser);
  if (!target)
    return false;
  if (parser->next->kind == TOKEN_LINE_END)
    return fail_at(parser->error, statement->start,
                   "an expression on its own, such as a call of print, is outside the script subset");
  if (target->kind != EXPRESSION_NAME && token_is_any(parser->next, "= += -= *= /="))
    return fail_at(parser->error, statement->start, "only a variable can be assigned to");
  statement->start = target->start;
  const Token *sign = parser->next;
  statement->kind = take_token(parser, "+= -= *= /=") ? STATEMENT_UPDATE : STATEMENT_ASSIGN;
  if (statement->kind == STATEMENT_ASSIGN) {
    bool is_annotated = target->kind == EXPRESSION_NAME && take_token(parser, ":");
    if ((is_annotated && !parse_type(parser, &statement->type)) || !require_token(parser, "="))
      return false;
  }
  statement->value = parse_expression(parser);
  if (statement->value && statement->kind == STATEMENT_UPDATE)
    statement->value = new_expression(
        parser, (Expression){EXPRESSION_ARITHMETIC, target->start, sign, {target, statement->value}, 0});
  return statement->value;
}

static bool parse_simple_statement(Parser *parser, Suite *suite) {
  if (parser->next->kind == TOKEN_STRING || token_is(parser->next, "pass")) {
    parser->next++;
    return end_line(parser);
  }
  Statement *statement = add_statement(parser, suite, (Statement){.start = parser->next});
  if (!take_token(parser, "return"))
    return parse_assignment(parser, statement) && end_line(parser);
  statement->kind = STATEMENT_RETURN;
  statement->value = parse_expression(parser);
  suite->holds_return = true;
  return statement->value && end_line(parser);
}

static bool parse_suite(Parser *parser, const Token *header, Suite *suite);

// An elif is an `if` that is all of the other branch.
static bool parse_if(Parser *parser, Suite *suite) {
  const Token *header = parser->next++;
  if (suite->depth == LIMIT_SCRIPT_DEPTH)
    return fail_at(parser->error, header, "branches nest deeper than the limit of %d", LIMIT_SCRIPT_DEPTH);
  Statement *statement = add_statement(parser, suite, (Statement){.kind = STATEMENT_IF, .start = header});
  Suite taken = {.end = &statement->branches[0], .depth = suite->depth + 1},
        other = {.end = &statement->branches[1], .depth = suite->depth + 1};
  statement->value = parse_expression(parser);
  if (!statement->value || !parse_suite(parser, header, &taken))
    return false;
  bool goes_on = parser->next->indent == header->indent, succeeded = true;
  if (goes_on && token_is(parser->next, "elif"))
    succeeded = parse_if(parser, &other);
  else if (goes_on && take_token(parser, "else"))
    succeeded = parse_suite(parser, header, &other);
  statement->holds_return = taken.holds_return || other.holds_return;
  suite->holds_return |= statement->holds_return;
  return succeeded;
}

// From the colon that ends the `header` line.
static bool parse_suite(Parser *parser, const Token *header, Suite *suite) {
  if (!require_token(parser, ":"))
    return false;
  if (parser->next->kind != TOKEN_LINE_END)
    return parse_simple_statement(parser, suite);
  unsigned indent = (++parser->next)->indent;
  if (indent <= header->indent)
    return fail_at(parser->error, parser->next, "expected an indented block");
  while (parser->next->indent == indent)
    if (!(token_is(parser->next, "if") ? parse_if(parser, suite) : parse_simple_statement(parser, suite)))
      return false;
  return parser->next->indent <= header->indent ||
         fail_at(parser->error, parser->next, "this line's indentation matches no open block");
}

static bool parse_parameters(Parser *parser, ScriptFunction *function) {
  while (!take_token(parser, ")")) {
    ScriptParameter parameter = {parser->next, "Tensor", NULL};
    if (!is_variable_name(parameter.name))
      return refuse_next(parser, "a parameter's name");
    parser->next++;
    if ((take_token(parser, ":") && !parse_type(parser, &parameter.type)) ||
        (take_token(parser, "=") && !(parameter.usual = parse_expression(parser))) ||
        (!token_is(parser->next, ")") && !require_token(parser, ",")))
      return false;
    vec_push(&function->parameters, parameter);
  }
  return true;
}

bool parse_function(const Token *header, ScriptFunction *function, Error *error) {
  function->name = header + 1;
  Parser parser = {.next = header + 2, .arena = &function->arena, .error = error};
  return require_token(&parser, "(") && parse_parameters(&parser, function) &&
         (!take_token(&parser, "->") || parse_type(&parser, &function->result_type)) &&
         parse_suite(&parser, header, &(Suite){.end = &function->body});
}

void script_function_free(ScriptFunction *function) {
  vec_free(&function->parameters);
  arena_free(&function->arena);
}
