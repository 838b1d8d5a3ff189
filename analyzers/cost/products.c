// The formulas of matrix products and convolutions. A multiplication and its addition are two FLOPs.
#include "analyzers/cost/dtypes.h"
#include "analyzers/cost/formula.h"

// The main operand has `rows` rows, and each meets `columns` columns.
static OpCost rows_by_columns(const Inputs *in, double rows, double columns, double output_elements) {
  Precision precision = dtype_precision(type_of(in, 0));
  double inner = dim(in, 0, -1) * (precision == PRECISION_FP4 ? 2 : 1);
  return with_output_of(in, 2 * rows * inner * columns, output_elements,
                        dtype_size(precision == PRECISION_INT8 ? "int" : type_of(in, 0)));
}

static double rows_of(const Inputs *in) {
  double rows = rank_of(in, 0) > 0 ? 1 : NAN;
  for (size_t axis = 0; axis + 1 < rank_of(in, 0); axis++)
    rows *= dim(in, 0, (int)axis);
  return rows;
}

OpCost cost_of_product(const Inputs *in) {
  double columns = rank_of(in, 1) == 1 ? 1 : dim(in, 1, -1);
  return rows_by_columns(in, rows_of(in), columns, rows_of(in) * columns);
}

OpCost cost_of_summed_products(const Inputs *in) {
  return rows_by_columns(in, rows_of(in), dim(in, 1, -1), dim(in, 0, -2) * dim(in, 1, -1));
}

// An operand with two axes is cut into the groups. If both are, the cut is along the inner axis, and each
// group has an output of its own.
OpCost cost_of_grouped_product(const Inputs *in) {
  double rows = rank_of(in, 1) == 3 ? rows_of(in) : dim(in, 0, -2), columns = dim(in, 1, -1);
  double outputs = rank_of(in, 0) == 2 && rank_of(in, 1) == 2 ? elements(in, in->formula->offsets) : 1;
  return rows_by_columns(in, rows, columns, outputs * rows * columns);
}

// The weight is (outputs, inputs).
OpCost cost_of_linear(const Inputs *in) {
  return rows_by_columns(in, rows_of(in), dim(in, 1, 0), rows_of(in) * dim(in, 1, 0));
}

// tracebench's: it gives the gradients of the weight and the bias, and on request that of the input.
OpCost cost_of_linear_backward(const Inputs *in) {
  enum { GRADIENT, INPUT, WEIGHT, WANTS_INPUT = 4 };
  double wants_input = value_of(in, WANTS_INPUT, 0), outputs = dim(in, GRADIENT, -1);
  return with_output(in, 2 * elements(in, INPUT) * outputs * (1 + wants_input),
                     elements(in, WEIGHT) + outputs + wants_input * elements(in, INPUT));
}

// The weight is (outputs, inputs of a group, ...), or (inputs, outputs of a group, ...) if it is transposed.
OpCost cost_of_convolution(const Inputs *in) {
  enum { INPUT, WEIGHT, STRIDE = 3, PADDING, DILATION, OUTPUT_PADDING = 7, GROUPS };
  size_t rank = rank_of(in, WEIGHT);
  double is_transposed = in->formula->transposed ? value_of(in, in->formula->transposed, 0) : 0;
  if (rank < 3 || rank_of(in, INPUT) + 1 < rank || isnan(is_transposed))
    return (OpCost){NAN, NAN};
  double output = rank_of(in, INPUT) == rank ? dim(in, INPUT, 0) : 1;
  output *= is_transposed > 0 ? dim(in, WEIGHT, 1) * value_of(in, GROUPS, 0) : dim(in, WEIGHT, 0);
  for (size_t i = 0; i + 2 < rank; i++) {
    int axis = (int)i + 2 - (int)rank;
    double size = dim(in, INPUT, axis), stride = value_of(in, STRIDE, i),
           padding = 2 * value_of(in, PADDING, i),
           reach = value_of(in, DILATION, i) * (dim(in, WEIGHT, axis) - 1) + 1;
    output *= is_transposed > 0 ? (size - 1) * stride + reach - padding + value_of(in, OUTPUT_PADDING, i)
                                : floor((size + padding - reach) / stride) + 1;
  }
  double weights_each = elements(in, WEIGHT) / dim(in, WEIGHT, 0);
  return with_output(in, 2 * (is_transposed > 0 ? elements(in, INPUT) : output) * weights_each, output);
}

// Each gradient that is wanted costs one forward pass.
OpCost cost_of_convolution_backward(const Inputs *in) {
  enum { GRADIENT, INPUT, WEIGHT, WANTED = 10 };
  double wants_input = value_of(in, WANTED, 0), wants_weight = value_of(in, WANTED, 1);
  double pass = 2 * elements(in, value_of(in, in->formula->transposed, 0) > 0 ? INPUT : GRADIENT) *
                elements(in, WEIGHT) / dim(in, WEIGHT, 0);
  return with_output(in, pass * (wants_input + wants_weight),
                     wants_input * elements(in, INPUT) + wants_weight * elements(in, WEIGHT));
}
