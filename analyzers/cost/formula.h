// What the formulas of op_cost.c share. They compute with NaN for whatever the trace lacks, so an unknown
// input gives an unknown result.
#pragma once

#include "analyzers/cost/op_cost.h"

#include <jansson.h>
#include <math.h>

typedef struct Formula Formula;

// An input's position counts from the formula's `first`.
typedef struct {
  json_t *shapes, *types, *values, *strides;
  const Formula *formula;
  bool is_in_place;
} Inputs;

typedef OpCost CostFunction(const Inputs *in);

#define INPUT_BIT(input) (1U << (input))

// In a position, 0 is none.
struct Formula {
  const char *names; // each between spaces; "aten::" is left out
  CostFunction *cost;
  size_t first;      // the main operand, which a bias or a gradient may come before
  size_t operands;   // if not 0, the tensors after this many are written (out=), and not read
  double flops_each; // for each element; of attention and RNNs, for each FLOP of the forward pass
  size_t out_dtype;
  size_t offsets;    // of a grouped product
  size_t transposed; // of a convolution
  // Of attention. The keys' starts and longest length follow the queries', and the right window the left.
  size_t causal, window, packed_starts, longest;
  unsigned obscuring; // INPUT_BITs of those which, if given, choose the keys in ways that a trace cannot show
  size_t mode, wanted; // of an RNN, and its mask of gradients
};

CostFunction cost_of_product, cost_of_summed_products, cost_of_grouped_product, cost_of_linear,
    cost_of_linear_backward, cost_of_convolution, cost_of_convolution_backward, cost_of_attention,
    cost_of_attention_by_position, cost_of_rnn_layer, cost_of_cudnn_rnn, cost_of_miopen_rnn;

// Those that are read, from `first` on.
size_t operand_count(const Inputs *in);
size_t rank_of(const Inputs *in, size_t input);
// Negative axes count from the end.
double dim(const Inputs *in, size_t input, int axis);
double elements(const Inputs *in, size_t input);
const char *type_of(const Inputs *in, size_t input);
// Item `index` of a list such as "[1, 1]" or "[True, False]". A single value stands for every index. A
// negative number, which PyTorch passes for none, is NaN.
double value_of(const Inputs *in, size_t input, size_t index);

// Every tensor is read once, at the size at which it is stored.
double input_bytes(const Inputs *in);
// The inputs are read, and the output is written: in the dtype that the call asks for, else with
// `element_size`.
OpCost with_output_of(const Inputs *in, double flops, double output_elements, double element_size);
// The same, with the dtype of the main operand.
OpCost with_output(const Inputs *in, double flops, double output_elements);
