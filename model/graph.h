// A computation as TorchScript models it: blocks of nodes, which turn typed values into new ones. Each value
// is defined once. Read the structs freely; change inputs, outputs and order only through the functions
// here, which keep the uses right. The graph owns everything, and nothing moves until it is freed.
#pragma once

#include "model/graph_type.h"

typedef struct GraphNode GraphNode;
typedef struct GraphBlock GraphBlock;

typedef struct {
  GraphNode *user; // a block's prim::Return, if the value is one of its results
  size_t position; // among the user's inputs
} GraphUse;

typedef struct {
  uint32_t id;      // counts from 0 within the graph, for side tables
  const char *name; // the debug name, without its %
  const GraphType *type;
  GraphNode *node; // a block's prim::Param, if the value is one of its inputs
  size_t position; // among the node's outputs
  Vec(GraphUse) uses;
} GraphValue;

typedef Vec(GraphValue *) GraphValues;

typedef enum {
  ATTRIBUTE_INT, // also a bool
  ATTRIBUTE_FLOAT,
  ATTRIBUTE_STRING,
  ATTRIBUTE_INTS,
  ATTRIBUTE_OTHER, // kept in `text` as it was printed: a tensor, a type, a tuple
} AttributeKind;

typedef struct {
  const char *name;
  AttributeKind kind;
  int64_t integer;
  double real;
  const char *text;
  const int64_t *integers;
  size_t count; // of `integers`
} GraphAttribute;

struct GraphNode {
  uint32_t id;        // counts from 0 within the graph, for side tables
  const char *kind;   // "aten::add"
  const char *scope;  // "__module.fc1", or NULL
  const char *source; // "model.py:12:8", or NULL
  GraphValues inputs, outputs;
  Vec(GraphAttribute) attributes;
  Vec(GraphBlock *) blocks;
  GraphBlock *block; // the one that holds it; NULL once it is removed
  GraphNode *previous, *next;
};

struct GraphBlock {
  GraphNode *parameters; // a prim::Param, whose outputs are the block's inputs
  GraphNode *results;    // a prim::Return, whose inputs are the block's outputs
  GraphNode *first, *last;
  GraphNode *owner; // NULL for the graph's body
  bool is_subgraph; // a fusion group's body: it sees no outer value, and its inputs stand for its owner's
  unsigned depth;   // 0 for the graph's body
};

typedef struct {
  GraphBlock *body;
  GraphValues values;     // by id, removed ones too
  Vec(GraphNode *) nodes; // by id, likewise
  Vec(GraphBlock *) blocks;
  GraphTypes types;
  Pool texts, names;
  Vec(uint32_t) last_suffix; // for each of `names`
} Graph;

void graph_init(Graph *graph);
// Also takes a graph of all zeros.
void graph_free(Graph *graph);

// Walking.

// NOLINTBEGIN(bugprone-macro-parentheses): `node` is being declared
// A block's own nodes. The loop's body may remove `node`, or insert before it.
#define block_each(node, block)                                                         \
  for (GraphNode *node = (block)->first, *node##_next = node ? node->next : NULL; node; \
       node = node##_next, node##_next = node ? node->next : NULL)
// All nodes in printed order, each followed by those in its blocks. The body must not remove `node`.
#define graph_each(node, graph) \
  for (GraphNode *node = (graph)->body->first; node; node = node_following(node))
// NOLINTEND(bugprone-macro-parentheses)

GraphNode *node_following(const GraphNode *node);

static inline const GraphValues *block_inputs(const GraphBlock *block) {
  return &block->parameters->outputs;
}

static inline const GraphValues *block_outputs(const GraphBlock *block) {
  return &block->results->inputs;
}

static inline bool node_is(const GraphNode *node, const char *kind) {
  return strcmp(node->kind, kind) == 0;
}

// The body of a fusion group, or NULL.
static inline GraphBlock *node_subgraph(const GraphNode *node) {
  return node->blocks.count == 1 && node->blocks.items[0]->is_subgraph ? node->blocks.items[0] : NULL;
}

// NULL if the node has none of that name.
const GraphAttribute *node_attribute(const GraphNode *node, const char *name);
// What a prim::Constant holds. NULL for None, and for a value that is no constant.
const GraphAttribute *value_constant(const GraphValue *value);
// Whether the two have the same nodes, wiring, types, attributes, scopes and sources. Debug names may differ.
bool graph_equal(const Graph *a, const Graph *b);

// Building. All text is copied.

// The graph's own copy, for a node's kind, scope or source. NULL for NULL.
static inline const char *graph_text(Graph *graph, const char *text) {
  return pool_keep(&graph->texts, text);
}

// From its printed form: "Tensor", "int[]", "Float(2, 3)".
static inline const GraphType *graph_type(Graph *graph, const char *text) {
  return graph_types_intern(&graph->types, slice_of(text));
}

// `dtype` is "Float", "Long" and so on. A negative size is an unknown one.
const GraphType *graph_tensor_type(Graph *graph, const char *dtype, const int64_t *sizes, size_t rank);

GraphNode *graph_append(Graph *graph, GraphBlock *block, const char *kind);
// Before a block's `results` is at its end.
GraphNode *graph_insert_before(Graph *graph, GraphNode *before, const char *kind);
void node_add_input(GraphNode *node, GraphValue *value);
// A name that is taken gets a suffix, as in x.1. With NULL, the value gets a number.
GraphValue *graph_add_output(Graph *graph, GraphNode *node, const GraphType *type, const char *name);
void graph_rename(Graph *graph, GraphValue *value, const char *name);
// Replaces any attribute of the same name.
void graph_set_attribute(Graph *graph, GraphNode *node, GraphAttribute attribute);
GraphBlock *graph_add_block(Graph *graph, GraphNode *node);
// Makes the node, which has no blocks, a fusion group.
GraphBlock *graph_add_subgraph(Graph *graph, GraphNode *node);

static inline GraphValue *graph_add_input(Graph *graph, GraphBlock *block, const GraphType *type,
                                          const char *name) {
  return graph_add_output(graph, block->parameters, type, name);
}

static inline void block_add_output(GraphBlock *block, GraphValue *value) {
  node_add_input(block->results, value);
}

// Each inserts a prim::Constant before a node, which may be a block's `results`.
GraphValue *graph_int(Graph *graph, GraphNode *before, int64_t value);
GraphValue *graph_float(Graph *graph, GraphNode *before, double value);
GraphValue *graph_bool(Graph *graph, GraphNode *before, bool value);
GraphValue *graph_string(Graph *graph, GraphNode *before, const char *value);
GraphValue *graph_ints(Graph *graph, GraphNode *before, const int64_t *values, size_t count);
GraphValue *graph_none(Graph *graph, GraphNode *before);

// Editing.

void node_replace_input(GraphNode *node, size_t position, GraphValue *value);
void value_replace_uses(GraphValue *old, GraphValue *replacement);
bool node_has_uses(const GraphNode *node);
// Within a block or to another; a node with blocks must keep its depth.
void node_move_before(GraphNode *node, GraphNode *before);
// Takes the node out, with its blocks. Nothing may still use its outputs.
void node_remove(GraphNode *node);
