// The arithmetic and memory traffic that an op needs, from its shapes and dtypes.
#pragma once

#include <stdbool.h>

typedef struct {
  double flops, bytes; // NaN where unknown
} OpCost;

// The args of the op as the trace gives them; any may be NULL.
typedef struct {
  const char *name, *shapes, *types, *concrete_inputs;
} OpCall;

// `dtype` gets the type of the op's main tensor, or "".
enum { DTYPE_SIZE = 48 };
OpCost op_cost(OpCall call, char dtype[DTYPE_SIZE]);
// The same with the inputs' strides, which show those that are expanded.
OpCost op_cost_with_strides(OpCall call, const char *strides, char dtype[DTYPE_SIZE]);
// Whether op_cost has a formula for the op.
bool op_has_cost(const char *name);
// The size of the first tensor among an op's args, or NaN. Either may be NULL.
double first_input_bytes(const char *shapes, const char *types);
