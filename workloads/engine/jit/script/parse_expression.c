#include "workloads/engine/jit/script/parser.h"

#include "model/limits.h"

#include <errno.h>
#include <stdio.h>

#define FOREIGN_KEYWORDS                                                                                 \
  "None as assert async await break class continue def del except finally for from global import in is " \
  "lambda nonlocal raise try while with yield"

bool is_variable_name(const Token *token) {
  return token->kind == TOKEN_NAME &&
         !token_is_any(token, FOREIGN_KEYWORDS " True False and elif else if not or pass return");
}

bool refuse_next(Parser *parser, const char *wanted) {
  static const struct {
    const char *symbol, *feature;
  } FEATURES[] = {{",", "a tuple"}, {"[", "a list literal"}, {"{", "a dictionary or a set"}};
  const Token *token = parser->next;
  if (token->kind == TOKEN_LINE_END || token->kind == TOKEN_FILE_END)
    return fail_at(parser->error, token, "the line ends where %s should be", wanted);
  if (token->kind == TOKEN_STRING)
    return fail_at(parser->error, token, "a string is outside the script subset");
  for (size_t i = 0; i < COUNT_OF(FEATURES); i++)
    if (token_is(token, FEATURES[i].symbol))
      return fail_at(parser->error, token, "%s is outside the script subset", FEATURES[i].feature);
  if (token_is_any(token, FOREIGN_KEYWORDS " ** // % @ & | ^ ~ << >> := ; **= //= %= @="))
    return fail_at(parser->error, token, "'%.*s' is outside the script subset", TOKEN_TEXT(token));
  return fail_at(parser->error, token, "expected %s, not '%.*s'", wanted, TOKEN_TEXT(token));
}

bool require_token(Parser *parser, const char *symbol) {
  char quoted[sizeof "'else'"];
  snprintf(quoted, sizeof quoted, "'%s'", symbol);
  return take_token(parser, symbol) || refuse_next(parser, quoted);
}

bool read_literal(const Token *token, bool is_negative, Literal *literal, Error *error) {
  *literal = (Literal){TYPE_BOOL, token_is(token, "True"), 0};
  if (token->kind != TOKEN_NUMBER)
    return true;
  Buffer digits = {0};
  buffer_add(&digits, is_negative ? "-" : "");
  for (const char *p = token->text.begin; p < token->text.end; p++)
    buffer_append(&digits, p, *p != '_');
  const char *text = buffer_text(&digits);
  bool is_float = strpbrk(text, ".eE");
  char *end;
  errno = 0;
  *literal = is_float ? (Literal){TYPE_FLOAT, 0, strtod(text, &end)}
                      : (Literal){TYPE_INT, strtoll(text, &end, 10), 0};
  bool is_valid = !*end && !strpbrk(text, "xX") && (is_float || errno == 0);
  vec_free(&digits);
  return is_valid || fail_at(error, token, "a number must be a decimal float, or a decimal int of 64 bits");
}

static const Expression *refuse_depth(Parser *parser) {
  error_set_at(parser->error, parser->next, "the expression nests deeper than the limit of %d; split it up",
               LIMIT_SCRIPT_DEPTH);
  return NULL;
}

const Expression *new_expression(Parser *parser, Expression expression) {
  for (size_t i = 0; i < MOST_OPERANDS && expression.operands[i]; i++)
    if (expression.operands[i]->height >= expression.height)
      expression.height = expression.operands[i]->height + 1;
  if (expression.height > LIMIT_SCRIPT_DEPTH)
    return refuse_depth(parser);
  return ARENA_CLONE(parser->arena, expression);
}

// From the loosest binding to the tightest.
typedef enum {
  LEVEL_CONDITIONAL,
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_NOT,
  LEVEL_COMPARISON,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_SIGN,
  LEVEL_POSTFIX
} Level;

static const struct {
  const char *operators;
  ExpressionKind kind;
} LEVELS[] = {
    [LEVEL_OR] = {"or", EXPRESSION_LOGIC},
    [LEVEL_AND] = {"and", EXPRESSION_LOGIC},
    [LEVEL_NOT] = {"not", EXPRESSION_NOT},
    [LEVEL_COMPARISON] = {"< <= > >= == !=", EXPRESSION_COMPARISON},
    [LEVEL_SUM] = {"+ -", EXPRESSION_ARITHMETIC},
    [LEVEL_PRODUCT] = {"* /", EXPRESSION_ARITHMETIC},
    [LEVEL_SIGN] = {"+ -", EXPRESSION_SIGN},
};

static const Expression *parse_level(Parser *parser, Level level);

// All recursion that the input can repeat comes through here.
static const Expression *parse_nested(Parser *parser, Level level) {
  const Expression *expression =
      ++parser->depth > LIMIT_SCRIPT_DEPTH ? refuse_depth(parser) : parse_level(parser, level);
  parser->depth--;
  return expression;
}

const Expression *parse_expression(Parser *parser) {
  return parse_nested(parser, LEVEL_CONDITIONAL);
}

static const Expression *parse_atom(Parser *parser) {
  const Token *token = parser->next;
  if (take_token(parser, "(")) {
    const Expression *inner = parse_expression(parser);
    return inner && require_token(parser, ")") ? inner : NULL;
  }
  bool is_literal = token->kind == TOKEN_NUMBER || token_is_any(token, "True False");
  if (!is_literal && !is_variable_name(token)) {
    refuse_next(parser, "a value");
    return NULL;
  }
  parser->next++;
  return new_expression(parser, (Expression){.kind = is_literal ? EXPRESSION_LITERAL : EXPRESSION_NAME,
                                             .start = token,
                                             .token = token});
}

static bool parse_arguments(Parser *parser, Expression *call) {
  for (size_t count = 1; !take_token(parser, ")"); count++) {
    if (count == MOST_OPERANDS || (is_variable_name(parser->next) && token_is(parser->next + 1, "=")))
      return fail_at(parser->error, parser->next, "%s is outside the script subset",
                     count == MOST_OPERANDS ? "a ninth argument" : "a keyword argument");
    call->operands[count] = parse_expression(parser);
    if (!call->operands[count] ||
        !(token_is(parser->next, ")") || take_token(parser, ",") || refuse_next(parser, "')'")))
      return false;
  }
  return true;
}

static bool parse_index(Parser *parser, Expression *index) {
  if (!token_is(parser->next, ":")) {
    index->operands[1] = parse_expression(parser);
    if (!index->operands[1])
      return false;
  }
  return token_is_any(parser->next, ": ,")
             ? fail_at(parser->error, parser->next,
                       "slices are outside the script subset; index with one int, as in x[0][1]")
             : require_token(parser, "]");
}

static bool parse_member(Parser *parser, Expression *member) {
  if (parser->next->kind != TOKEN_NAME)
    return refuse_next(parser, "a name");
  member->token = parser->next++;
  return true;
}

static const Expression *parse_postfix(Parser *parser) {
  const Token *start = parser->next;
  const Expression *left = parse_atom(parser);
  for (const Token *token = parser->next; left && take_token(parser, "( [ ."); token = parser->next) {
    Expression outer = {.start = start, .token = token, .operands = {left}};
    outer.kind = token_is(token, "(")   ? EXPRESSION_CALL
                 : token_is(token, "[") ? EXPRESSION_INDEX
                                        : EXPRESSION_MEMBER;
    bool succeeded = outer.kind == EXPRESSION_CALL    ? parse_arguments(parser, &outer)
                     : outer.kind == EXPRESSION_INDEX ? parse_index(parser, &outer)
                                                      : parse_member(parser, &outer);
    left = succeeded ? new_expression(parser, outer) : NULL;
  }
  return left;
}

static const Expression *parse_conditional(Parser *parser) {
  const Token *start = parser->next;
  const Expression *chosen = parse_level(parser, LEVEL_OR);
  if (!chosen || !take_token(parser, "if"))
    return chosen;
  const Expression *condition = parse_level(parser, LEVEL_OR),
                   *other = condition && require_token(parser, "else") ? parse_expression(parser) : NULL;
  return other
             ? new_expression(
                   parser, (Expression){EXPRESSION_CONDITIONAL, start, start, {condition, chosen, other}, 0})
             : NULL;
}

static const Expression *parse_prefix(Parser *parser, Level level) {
  const Token *token = parser->next;
  if (!take_token(parser, LEVELS[level].operators))
    return parse_level(parser, level + 1);
  const Expression *operand = parse_nested(parser, level);
  return operand ? new_expression(parser, (Expression){LEVELS[level].kind, token, token, {operand}, 0})
                 : NULL;
}

static const Expression *parse_infix(Parser *parser, Level level) {
  const Token *start = parser->next;
  const Expression *left = parse_level(parser, level + 1);
  for (size_t count = 0; left && token_is_any(parser->next, LEVELS[level].operators); count++) {
    const Token *token = parser->next++;
    if (level == LEVEL_COMPARISON && count > 0) {
      error_set_at(parser->error, token,
                   "a chain of comparisons is outside the script subset; join two with 'and'");
      return NULL;
    }
    const Expression *right = parse_level(parser, level + 1);
    left = right ? new_expression(parser, (Expression){LEVELS[level].kind, start, token, {left, right}, 0})
                 : NULL;
  }
  return left;
}

static const Expression *parse_level(Parser *parser, Level level) {
  switch (level) {
  case LEVEL_CONDITIONAL:
    return parse_conditional(parser);
  case LEVEL_NOT:
  case LEVEL_SIGN:
    return parse_prefix(parser, level);
  case LEVEL_POSTFIX:
    return parse_postfix(parser);
  default:
    return parse_infix(parser, level);
  }
}
