// The formulas of fused RNNs. Each position of each sequence meets every weight once; the gates' own
// arithmetic is too little to count.
#include "analyzers/cost/dtypes.h"
#include "analyzers/cost/formula.h"

#include <math.h>

enum { INPUT };

// The backward pass reads the output's gradient too, and writes that of the input. `passes` is 2 if it also
// gives that of the weights.
static OpCost with_weights(const Inputs *in, double weights, double output_width, double passes) {
  double positions = elements(in, INPUT) / dim(in, INPUT, -1),
         copies = in->formula->wanted || passes > 1 ? 2 : 1;
  double moved = copies * (elements(in, INPUT) + positions * output_width) + passes * weights;
  return (OpCost){passes * 2 * positions * weights, moved * dtype_size(type_of(in, INPUT))};
}

// oneDNN's, for one layer and one direction.
OpCost cost_of_rnn_layer(const Inputs *in) {
  enum { INPUT_WEIGHT = 1, STATE_WEIGHT };
  return with_weights(in, elements(in, INPUT_WEIGHT) + elements(in, STATE_WEIGHT), dim(in, STATE_WEIGHT, -1),
                      in->formula->flops_each);
}

// The mode is followed by the hidden size, perhaps a projection's, the layers, three settings, and whether it
// runs both ways.
static OpCost cost_of_layers(const Inputs *in, bool has_projection_size) {
  enum { LSTM = 2, GRU = 3, WEIGHTS_WANTED = 3 };
  size_t mode = in->formula->mode, layers_at = mode + 2 + has_projection_size;
  double cell = value_of(in, mode, 0), hidden = value_of(in, mode + 1, 0),
         projection = has_projection_size ? value_of(in, mode + 2, 0) : 0,
         layers = value_of(in, layers_at, 0), directions = 1 + value_of(in, layers_at + 4, 0);
  double gates = cell == LSTM  ? 4
                 : cell == GRU ? 3
                 : cell < LSTM ? 1
                               : NAN,
         state = projection > 0 ? projection : hidden;
  double inputs = dim(in, INPUT, -1) + (layers - 1) * directions * state; // of all layers
  double weights = directions * hidden * (gates * (inputs + layers * state) + layers * projection);
  return with_weights(in, weights, directions * state,
                      1 + (in->formula->wanted ? value_of(in, in->formula->wanted, WEIGHTS_WANTED) : 0));
}

OpCost cost_of_cudnn_rnn(const Inputs *in) {
  return cost_of_layers(in, true);
}

OpCost cost_of_miopen_rnn(const Inputs *in) {
  return cost_of_layers(in, false);
}
