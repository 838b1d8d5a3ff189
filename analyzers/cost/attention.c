// The formulas of fused attention. Each pair of a query and a key that the mask leaves costs two products.
#include "analyzers/cost/formula.h"

#include "analyzers/cost/dtypes.h"

enum { QUERY, KEY, VALUE };

// A causal mask is a triangle, which touches either the first query and key or the last.
static double causal_pairs(double queries, double keys, bool is_aligned_at_end) {
  double side = fmin(queries, keys);
  return side * side / 2 + (is_aligned_at_end ? (keys - side) * queries : (queries - side) * keys);
}

static OpCost with_pairs(const Inputs *in, double queries, double pairs) {
  double heads = elements(in, QUERY) / dim(in, QUERY, -1) / queries; // of the whole batch
  bool is_backward = in->formula->first > 0;
  double output = is_backward ? elements(in, QUERY) + elements(in, KEY) + elements(in, VALUE)
                              : heads * queries * dim(in, VALUE, -1);
  double flops = in->formula->flops_each * 2 * heads * pairs * (dim(in, QUERY, -1) + dim(in, VALUE, -1));
  return with_output_of(in, flops, output, fmax(dtype_size(type_of(in, QUERY)), 2)); // fp8 gives bf16
}

// The tensors are (batch, head, position, feature).
OpCost cost_of_attention(const Inputs *in) {
  double queries = dim(in, QUERY, -2), keys = dim(in, KEY, -2),
         is_causal = value_of(in, in->formula->causal, 0);
  if (isnan(is_causal + queries + keys))
    return (OpCost){NAN, NAN};
  return with_pairs(in, queries, is_causal > 0 ? causal_pairs(queries, keys, false) : queries * keys);
}

// A trace has the number of packed sequences, their total and a bound on the longest. That gives their
// lengths only if there is one, or if each must reach the bound.
static double sequence_length(const Inputs *in, size_t input) {
  const Formula *formula = in->formula;
  if (!formula->packed_starts || rank_of(in, formula->packed_starts) == 0)
    return rank_of(in, input) == 4 ? dim(in, input, 1) : NAN;
  double count = dim(in, formula->packed_starts + input, 0) - 1, total = dim(in, input, 0),
         longest = value_of(in, formula->longest + input, 0);
  bool is_known = count == 1 ? longest >= total : count * longest == total;
  return is_known && rank_of(in, input) == 3 ? total / count : NAN;
}

static bool is_obscured(const Inputs *in) {
  for (unsigned rest = in->formula->obscuring; rest; rest &= rest - 1) {
    size_t input = (size_t)__builtin_ctz(rest);
    if (rank_of(in, input) > 0 || value_of(in, input, 0) >= 1)
      return true;
  }
  return false;
}

// The tensors are (batch, position, head, feature), or (position, head, feature) where sequences are packed.
OpCost cost_of_attention_by_position(const Inputs *in) {
  const Formula *formula = in->formula;
  double queries = sequence_length(in, QUERY), keys = sequence_length(in, KEY),
         is_causal = value_of(in, formula->causal, 0);
  double beyond_window = keys - 1 - value_of(in, formula->window, 0);
  bool has_window = beyond_window > 0, has_right_window = value_of(in, formula->window + 1, 0) < queries - 1;
  if (is_obscured(in) || isnan(is_causal + queries + keys) || (has_window && queries != keys) ||
      (is_causal == 0 && (has_window || has_right_window)))
    return (OpCost){NAN, NAN};
  double pairs = is_causal > 0 ? causal_pairs(queries, keys, true) : queries * keys;
  return with_pairs(in, queries, pairs - (has_window ? beyond_window * beyond_window / 2 : 0));
}
