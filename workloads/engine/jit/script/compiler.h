// The state of one compilation, and the making of nodes. Functions that give a value give NULL on failure.
#pragma once

#include "model/graph.h"
#include "workloads/engine/jit/script/tree.h"

// What a variable holds. After an `if` that assigns it, that is one of two things; the prim::If gets an
// output for it only once it is read, so the branches may disagree about a variable that nothing reads.
typedef struct Binding {
  GraphValue *value;
  GraphNode *branching;
  struct Binding *sides[2]; // NULL where it is not defined
} Binding;

typedef Vec(Binding *) Bindings;

// What a function calls, compiled before it: another function, a method, a layer, or a module's number.
typedef struct {
  Graph graph;
  ScriptFunction function; // empty unless it is written in the file
  bool takes_self;         // its first input is the outermost module, whichever module it belongs to
  bool is_compiled;
} Callee;

typedef struct {
  Graph *graph;
  GraphBlock *block; // that takes the next node
  const char *file_name;
  Error *error;
  size_t *steps;     // of the whole file
  GraphValue *self;  // or NULL
  const char *scope; // of its nodes, or NULL

  Pool call_sites;             // the addresses of expressions
  Vec(const Callee *) callees; // for each of them

  Pool constant_keys;
  GraphValues constants; // for each key; they stand first in the graph

  Pool names;          // of variables
  Bindings bindings;   // for each name, where the next statement stands; NULL or missing if it has none
  Vec(bool) is_shared; // for each name: whether another has ever held the same memory
  Arena arena;         // of the bindings
} Compiler;

// emit.c

void compiler_free(Compiler *compiler);
// Bounds the work, which early returns could otherwise multiply.
bool count_step(Compiler *compiler, const Token *at);
#define OPERANDS(...) ((GraphValue *[]){__VA_ARGS__, NULL})
// An op with one output. The inputs end at the first NULL.
GraphValue *emit_op(Compiler *compiler, const char *kind, const Token *at, const char *type,
                    GraphValue *const *inputs);
// An int, a bool or a float. `at` may be NULL.
GraphValue *emit_constant(Compiler *compiler, TypeKind type, int64_t integer, double real, const Token *at);
// A prim::If with two empty blocks.
GraphNode *emit_if(Compiler *compiler, GraphValue *condition, const Token *at);
// Adds an output that is one of the two values. `what` names it, should their types differ.
GraphValue *join_branches(Compiler *compiler, GraphNode *branching, GraphValue *const sides[2],
                          const Token *at, const char *what);

static inline bool is_tensor(const GraphValue *value) {
  return value->type->kind == TYPE_TENSOR;
}

static inline bool is_number(const GraphValue *value) {
  return value->type->kind == TYPE_INT || value->type->kind == TYPE_FLOAT || value->type->kind == TYPE_SCALAR;
}

// inline.c

void callee_add(Compiler *compiler, const Expression *site, const Callee *callee);
// NULL unless the expression has one.
const Callee *callee_of(const Compiler *compiler, const Expression *site);
// Whether its result may hold the memory of an argument.
bool callee_may_alias(const Callee *callee);
// Copies its graph in.
GraphValue *emit_inlined(Compiler *compiler, const Callee *callee, const GraphValues *arguments,
                         const Token *at);

// variables.c

bool variable_exists(const Compiler *compiler, const Token *name);
GraphValue *variable_read(Compiler *compiler, const Token *name);
void variable_write(Compiler *compiler, const Token *name, GraphValue *value);
// Makes the bindings, which are those after the second branch, hold for both. Frees the first's.
void variables_merge(Compiler *compiler, GraphNode *branching, Bindings *after_first);
// Notes that the variable may now hold the memory of those that the expression picks from.
void variable_note_sharing(Compiler *compiler, const Token *name, const Expression *value);
void variable_mark_shared(Compiler *compiler, const Token *name);
bool variable_is_shared(const Compiler *compiler, const Token *name);

// operators.c

// `name` is "add", "sub", "mul" or "div".
GraphValue *emit_arithmetic(Compiler *compiler, const char *name, GraphValue *left, GraphValue *right,
                            const Token *at);
GraphValue *emit_comparison(Compiler *compiler, const Expression *comparison, GraphValue *left,
                            GraphValue *right);
// The same size for both axes of an image.
GraphValue *emit_pair(Compiler *compiler, int64_t size);
// torch.NAME(...), or a method, whose tensor is the first of the arguments.
GraphValue *emit_call(Compiler *compiler, const Token *name, const GraphValues *arguments, const Token *at);
GraphValue *emit_index(Compiler *compiler, GraphValue *indexed, GraphValue *index, const Token *at);
// The number in a tensor of one element. Any other value stays as it is.
GraphValue *emit_item(Compiler *compiler, GraphValue *value, const Token *at);

// compile_expression.c

GraphValue *compile_expression(Compiler *compiler, const Expression *expression);
// A bool, from anything that has a truth value.
GraphValue *compile_condition(Compiler *compiler, const Expression *expression);

// compile_function.c

// Fills the graph, which has no input yet but `self`. The parameters of one that `is_called` belong to its
// caller.
bool compile_function(Compiler *compiler, const ScriptFunction *function, bool is_called);
