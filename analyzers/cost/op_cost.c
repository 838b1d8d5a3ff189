#include "analyzers/cost/op_cost.h"

#include "analyzers/cost/dtypes.h"
#include "analyzers/cost/formula.h"
#include "base/number.h"
#include "base/text.h"

#include <stdio.h>

static OpCost like_first_input(const Inputs *in) {
  return with_output(in, in->formula->flops_each * elements(in, 0), elements(in, 0));
}

// The output has the widest dtype among the tensors, unless it is the first of them.
static OpCost broadcast(const Inputs *in) {
  size_t count = operand_count(in), rank = 0;
  double element_size = dtype_size(type_of(in, 0));
  for (size_t i = 0; i < count; i++) {
    rank = max_size(rank, rank_of(in, i));
    if (rank_of(in, i) > 0 && !in->is_in_place)
      element_size = fmax(element_size, dtype_size(type_of(in, i)));
  }
  double output = count ? 1 : NAN;
  for (size_t axis = 1; axis <= rank; axis++) {
    double size = 1;
    for (size_t i = 0; i < count; i++)
      size = rank_of(in, i) >= axis && dim(in, i, -(int)axis) != 1 ? dim(in, i, -(int)axis) : size;
    output *= size;
  }
  return with_output_of(in, in->formula->flops_each * output, output, element_size);
}

// Writes its first input and reads the others.
static OpCost overwrite(const Inputs *in) {
  return (OpCost){isnan(elements(in, 0)) ? NAN : 0, input_bytes(in)};
}

// Attention's backward pass has five products for the forward pass's two.
#define FORWARD .flops_each = 1
#define BACKWARD .first = 1, .flops_each = 2.5

static const Formula FORMULAS[] = {
    {" mm bmm mv _int_mm ", cost_of_product, .operands = 2, .out_dtype = 2},
    {" addmm baddbmm addmv _addmm_activation ", cost_of_product, .first = 1, .operands = 2},
    {" addbmm ", cost_of_summed_products, .first = 1, .operands = 2},
    {" _scaled_mm ", cost_of_product, .operands = 6, .out_dtype = 6},
    {" _scaled_mm_v2 ", cost_of_product, .operands = 9, .out_dtype = 9},
    {" _grouped_mm ", cost_of_grouped_product, .operands = 4, .offsets = 2, .out_dtype = 4},
    {" _scaled_grouped_mm ", cost_of_grouped_product, .operands = 7, .offsets = 4, .out_dtype = 7},
    {" _scaled_grouped_mm_v2 ", cost_of_grouped_product, .operands = 10, .offsets = 8, .out_dtype = 10},
    {" mkldnn_linear _weight_int8pack_mm ", cost_of_linear, .operands = 3},
    {" fused::linear_backward ", cost_of_linear_backward, .operands = 4},

    {" conv1d conv2d conv3d ", cost_of_convolution, .operands = 3},
    {" convolution _convolution ", cost_of_convolution, .operands = 3, .transposed = 6},
    {" convolution_backward ", cost_of_convolution_backward, .transposed = 7},

    {" _scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu ", cost_of_attention,
     FORWARD, .causal = 4},
    {" _scaled_dot_product_fused_attention_overrideable ", cost_of_attention, FORWARD, .causal = 5},
    {" _scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention ", cost_of_attention,
     FORWARD, .causal = 6},
    {" _scaled_dot_product_flash_attention_for_cpu_backward ", cost_of_attention, BACKWARD, .causal = 6},
    {" _scaled_dot_product_flash_attention_backward _scaled_dot_product_efficient_attention_backward ",
     cost_of_attention, BACKWARD, .causal = 10},
    {" _scaled_dot_product_fused_attention_overrideable_backward ", cost_of_attention, BACKWARD,
     .causal = 12},
    {" _scaled_dot_product_cudnn_attention_backward ", cost_of_attention, BACKWARD, .causal = 13},
    {" _flash_attention_forward ", cost_of_attention_by_position, FORWARD, .packed_starts = 3, .longest = 5,
     .causal = 8, .window = 11, .obscuring = INPUT_BIT(13) | INPUT_BIT(15)},
    {" _flash_attention_backward ", cost_of_attention_by_position, BACKWARD, .packed_starts = 5, .longest = 7,
     .causal = 10, .window = 14},
    {" flash_attn::_flash_attn_forward ", cost_of_attention_by_position, FORWARD, .causal = 5, .window = 6},
    {" flash_attn::_flash_attn_backward ", cost_of_attention_by_position, BACKWARD, .operands = 5,
     .causal = 10, .window = 11},

    {" flash_attn::_flash_attn_varlen_forward ", cost_of_attention_by_position, FORWARD, .packed_starts = 3,
     .longest = 5, .causal = 9, .window = 10, .obscuring = INPUT_BIT(15) | INPUT_BIT(16) | INPUT_BIT(17)},
    {" flash_attn::_flash_attn_varlen_backward ", cost_of_attention_by_position, BACKWARD, .operands = 5,
     .packed_starts = 8, .longest = 10, .causal = 14, .window = 15},
    // Keys and values that are appended, a second query, the lengths in use, a cache's pages and rows, and
    // chunks.
    {" flash_attn_3::fwd ", cost_of_attention_by_position, FORWARD, .operands = 3, .packed_starts = 7,
     .longest = 12, .causal = 24, .window = 25,
     .obscuring = INPUT_BIT(3) | INPUT_BIT(5) | INPUT_BIT(10) | INPUT_BIT(11) | INPUT_BIT(14) |
                  INPUT_BIT(15) | INPUT_BIT(16) | INPUT_BIT(27)},
    {" flash_attn_3::bwd ", cost_of_attention_by_position, BACKWARD, .operands = 5, .packed_starts = 8,
     .longest = 12, .causal = 15, .window = 16, .obscuring = INPUT_BIT(10) | INPUT_BIT(11)},

    {" mkldnn_rnn_layer ", cost_of_rnn_layer, .flops_each = 1},
    {" mkldnn_rnn_layer_backward ", cost_of_rnn_layer, .flops_each = 2},
    {" _cudnn_rnn ", cost_of_cudnn_rnn, .mode = 6},
    {" _cudnn_rnn_backward ", cost_of_cudnn_rnn, .mode = 10, .wanted = 21},
    {" miopen_rnn ", cost_of_miopen_rnn, .mode = 5},
    {" miopen_rnn_backward ", cost_of_miopen_rnn, .mode = 10, .wanted = 20},

    {" _softmax _log_softmax ", like_first_input, .operands = 1, .flops_each = 5},
    {" _softmax_backward_data _log_softmax_backward_data ", like_first_input, .operands = 2, .flops_each = 4},
    {" native_layer_norm native_batch_norm cudnn_batch_norm miopen_batch_norm native_group_norm ",
     like_first_input, .flops_each = 5},
    {" _fused_rms_norm ", like_first_input, .flops_each = 4},
    {" native_layer_norm_backward native_batch_norm_backward cudnn_batch_norm_backward "
     "miopen_batch_norm_backward"
     " native_group_norm_backward _fused_rms_norm_backward ",
     like_first_input, .flops_each = 8},

    {" neg abs sqrt rsqrt reciprocal exp log sin cos erf tanh sigmoid relu leaky_relu gelu silu hardtanh "
     "threshold ",
     broadcast, .operands = 1, .flops_each = 1},
    {" add sub rsub mul div pow clamp_min clamp_max maximum minimum masked_fill threshold_backward "
     "tanh_backward"
     " sigmoid_backward gelu_backward silu_backward leaky_relu_backward hardtanh_backward ",
     broadcast, .operands = 2, .flops_each = 1},
    {" clamp ", broadcast, .operands = 3, .flops_each = 1},
    {" addcmul addcdiv lerp ", broadcast, .operands = 3, .flops_each = 3},
    {" copy fill zero ", overwrite, .operands = 2},
};

static const Formula NO_FORMULA;

// add_ costs what add does.
static const Formula *find_formula(const char *name) {
  static const char PREFIX[] = "aten::";
  if (!strstr(name, "::") || strchr(name, ' '))
    return &NO_FORMULA;
  name += starts_with(name, PREFIX) ? strlen(PREFIX) : 0;
  char word[96];
  snprintf(word, sizeof word, " %.*s ", (int)(strlen(name) - ends_with(name, "_")), name);
  for (size_t i = 0; i < COUNT_OF(FORMULAS); i++)
    if (strstr(FORMULAS[i].names, word))
      return &FORMULAS[i];
  return &NO_FORMULA;
}

bool op_has_cost(const char *name) {
  return find_formula(name)->cost;
}

static json_t *parse_list(const char *text) {
  return text ? json_loads(text, 0, NULL) : NULL;
}

static void inputs_free(Inputs *in) {
  json_decref(in->shapes);
  json_decref(in->types);
  json_decref(in->values);
  json_decref(in->strides);
}

double first_input_bytes(const char *shapes, const char *types) {
  Inputs in = {.shapes = parse_list(shapes), .types = parse_list(types), .formula = &NO_FORMULA};
  double bytes = elements(&in, 0) * dtype_size(type_of(&in, 0));
  inputs_free(&in);
  return bytes;
}

OpCost op_cost_with_strides(OpCall call, const char *strides, char dtype[DTYPE_SIZE]) {
  Inputs in = {.types = parse_list(call.types),
               .formula = find_formula(call.name),
               .is_in_place = ends_with(call.name, "_")};
  const char *type = isnan(dtype_size(type_of(&in, 0))) ? "" : type_of(&in, 0);
  snprintf(dtype, DTYPE_SIZE, "%s", starts_with(type, "c10::") ? type + strlen("c10::") : type);
  OpCost cost = {NAN, NAN};
  if (in.formula->cost) {
    in.shapes = parse_list(call.shapes);
    in.values = parse_list(call.concrete_inputs);
    in.strides = parse_list(strides);
    cost = in.formula->cost(&in);
  }
  inputs_free(&in);
  bool is_known = isfinite(cost.flops) && cost.flops >= 0;
  return (OpCost){is_known ? cost.flops : NAN, is_known && isfinite(cost.bytes) ? cost.bytes : NAN};
}

OpCost op_cost(OpCall call, char dtype[DTYPE_SIZE]) {
  return op_cost_with_strides(call, NULL, dtype);
}
