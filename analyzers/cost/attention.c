// The formulas of fused attention. Each pair of a query and a key that the mask leaves costs two products.
#include "analyzers/cost/formula.h"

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
  return with_output(
      in, in->formula->flops_each * 2 * heads * pairs * (dim(in, QUERY, -1) + dim(in, VALUE, -1)), output);
}

// The tensors are (batch, head, position, feature).
OpCost cost_of_attention(const Inputs *in) {
  double queries = dim(in, QUERY, -2), keys = dim(in, KEY, -2),
         is_causal = value_of(in, in->formula->causal, 0);
  if (isnan(is_causal + queries + keys))
    return (OpCost){NAN, NAN};
  return with_pairs(in, queries, is_causal > 0 ? causal_pairs(queries, keys, false) : queries * keys);
}

// The tensors are (batch, position, head, feature). Where sequences are packed, the trace lacks their
// lengths.
OpCost cost_of_attention_by_position(const Inputs *in) {
  const Formula *formula = in->formula;
  double queries = dim(in, QUERY, 1), keys = dim(in, KEY, 1), is_causal = value_of(in, formula->causal, 0);
  bool is_packed =
      rank_of(in, QUERY) != 4 || (formula->packed_starts && rank_of(in, formula->packed_starts) > 0);
  double beyond_window = keys - 1 - value_of(in, formula->window, 0);
  bool has_window = beyond_window > 0;
  if (is_packed || isnan(is_causal + queries + keys) || (has_window && (is_causal == 0 || queries != keys)))
    return (OpCost){NAN, NAN};
  double pairs = is_causal > 0 ? causal_pairs(queries, keys, true) : queries * keys;
  return with_pairs(in, queries, pairs - (has_window ? beyond_window * beyond_window / 2 : 0));
}
