// The syntax tree of one function. It points into the tokens.
#pragma once

#include "base/arena.h"
#include "model/graph_type.h"
#include "workloads/engine/jit/script/tokens.h"

// A copy of a struct, in the arena.
#define ARENA_CLONE(arena, variable) \
  ((__typeof__(variable) *)arena_copy((arena), (Slice){(char *)&(variable), (char *)(&(variable) + 1)}))

typedef enum {
  EXPRESSION_NAME,
  EXPRESSION_LITERAL,     // a number, True or False
  EXPRESSION_SIGN,        // -a, +a
  EXPRESSION_NOT,         // not a
  EXPRESSION_ARITHMETIC,  // a + b
  EXPRESSION_COMPARISON,  // a < b
  EXPRESSION_LOGIC,       // a and b, a or b
  EXPRESSION_CONDITIONAL, // b if a else c
  EXPRESSION_INDEX,       // a[b]
  EXPRESSION_MEMBER,      // a.token
  EXPRESSION_CALL,        // a(b, c...)
} ExpressionKind;

enum { MOST_OPERANDS = 9 };

typedef struct Expression {
  ExpressionKind kind;
  const Token *start;
  const Token *token;                               // the name, the literal or the operator
  const struct Expression *operands[MOST_OPERANDS]; // a, b and c above
  unsigned height;
} Expression;

typedef struct {
  TypeKind type; // TYPE_INT, TYPE_FLOAT or TYPE_BOOL
  int64_t integer;
  double real;
} Literal;

bool read_literal(const Token *token, bool is_negative, Literal *literal, Error *error);

typedef enum {
  STATEMENT_ASSIGN,
  STATEMENT_UPDATE, // a += b, whose `value` is a + b
  STATEMENT_IF,
  STATEMENT_RETURN,
} StatementKind;

typedef struct Statement {
  StatementKind kind;
  const Token *start; // an assignment's variable
  const char *type;   // its annotation, as a graph's type, or NULL
  const Expression *value;
  const struct Statement *branches[2], *next; // each branch is a list, which may be empty
  bool holds_return;
} Statement;

typedef struct {
  const Token *name;
  const char *type;
  const Expression *usual; // its default, or NULL; as in PyTorch, that is no part of the graph
} ScriptParameter;

// All zeros is empty.
typedef struct {
  const Token *name;
  Vec(ScriptParameter) parameters;
  const char *result_type; // NULL without an annotation
  const Statement *body;
  Arena arena; // of the expressions and statements
} ScriptFunction;

// From its `def`. Free the function even if this fails.
bool parse_function(const Token *header, ScriptFunction *function, Error *error);
void script_function_free(ScriptFunction *function);
