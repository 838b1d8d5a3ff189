// The type of a graph's value: its printed form, and what that says about a tensor.
#pragma once

#include "base/pool.h"

typedef enum {
  TYPE_TENSOR,
  TYPE_INT,
  TYPE_FLOAT,
  TYPE_BOOL,
  TYPE_SCALAR, // an int or a float, known only when the graph runs
  TYPE_STRING,
  TYPE_NONE,
  TYPE_LIST,
  TYPE_OTHER, // a module, a tuple, a dictionary, an optional
} TypeKind;

// Within one graph, equal types are the same pointer.
typedef struct {
  const char *text; // "Float(2, 3, strides=[3, 1], requires_grad=0, device=cpu)"
  TypeKind kind;
  const char *dtype; // "Float", or NULL if unknown
  bool has_rank, requires_grad;
  Vec(int64_t) sizes; // -1 where unknown
} GraphType;

// All zeros is empty.
typedef struct {
  Pool texts;
  Vec(GraphType *) by_text;
} GraphTypes;

const GraphType *graph_types_intern(GraphTypes *types, Slice text);
void graph_types_free(GraphTypes *types);

// Appends "Float(2, *)", for a negative size.
void add_tensor_type(Buffer *out, const char *dtype, const int64_t *sizes, size_t rank);

// The elements in a tensor, or BLANK if a size is unknown. Sticks at INT64_MAX.
int64_t type_element_count(const GraphType *type);
