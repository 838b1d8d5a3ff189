#include "analyzers/cost/op_cost.h"

#include "base/number.h"
#include "base/text.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

// Formulas compute with NaN for whatever the trace lacks, so an unknown input gives an unknown result.
typedef struct {
  json_t *shapes, *types, *values;
  size_t first; // the formula's first operand
} Inputs;

static size_t rank_of(const Inputs *in, size_t input) {
  return json_array_size(json_array_get(in->shapes, in->first + input));
}

// Negative axes count from the end.
static double dim(const Inputs *in, size_t input, int axis) {
  size_t index = axis < 0 ? rank_of(in, input) - (size_t)-axis : (size_t)axis;
  const json_t *size = json_array_get(json_array_get(in->shapes, in->first + input), index);
  return json_is_integer(size) && json_integer_value(size) >= 0 ? (double)json_integer_value(size) : NAN;
}

static double elements(const Inputs *in, size_t input) {
  double count = in->first + input < json_array_size(in->shapes) ? 1 : NAN;
  for (size_t axis = 0; axis < rank_of(in, input); axis++)
    count *= dim(in, input, (int)axis);
  return count;
}

static const char *type_of(const Inputs *in, size_t input) {
  const char *type = json_string_value(json_array_get(in->types, in->first + input));
  return type ? type : "";
}

double dtype_size(const char *dtype) {
  static const struct {
    const char *names;
    double size;
  } SIZES[] = {{"complex<double>", 16},
               {"complex<float>|double|long|int64", 8},
               {"half|float16|short", 2},
               {"float8|int8|char|bool|byte", 1},
               {"float|int", 4}};
  for (size_t i = 0; i < COUNT_OF(SIZES); i++)
    if (contains_any(dtype, SIZES[i].names))
      return SIZES[i].size;
  return NAN;
}

static double element_size(const Inputs *in, size_t input) {
  return dtype_size(type_of(in, input));
}

static double bytes_of(const Inputs *in, size_t input) {
  return elements(in, input) * element_size(in, input);
}

// Item `index` of a list such as "[1, 1]" or "[True, False]". A single value stands for every index.
static double value_of(const Inputs *in, size_t input, size_t index) {
  const char *text = json_string_value(json_array_get(in->values, in->first + input));
  double value = NAN;
  Slice rest = text ? slice_of(text + (*text == '[')) : (Slice){0}, item;
  for (size_t i = 0; i <= index && slice_split(&rest, ',', &item); i++) {
    item = slice_trim(item);
    value = slice_starts_with(item, "True")    ? 1
            : slice_starts_with(item, "False") ? 0
            : is_digit(*item.begin)            ? strtod(item.begin, NULL)
                                               : NAN;
  }
  return value;
}

// Every tensor is read once.
static double input_bytes(const Inputs *in) {
  Inputs all = {in->shapes, in->types, in->values, 0};
  double bytes = 0;
  for (size_t i = 0; i < json_array_size(in->shapes); i++)
    bytes += rank_of(&all, i) > 0 ? bytes_of(&all, i) : 0;
  return bytes;
}

static OpCost with_output(const Inputs *in, double flops, double output_elements) {
  return (OpCost){flops, input_bytes(in) + output_elements * element_size(in, 0)};
}

typedef struct Formula {
  const char *names; // without "aten::", each between spaces
  OpCost (*cost)(const Inputs *in, const struct Formula *formula);
  size_t first;
  double flops_each;    // per element
  size_t parameters[5]; // positions of other inputs, counted from `first`
} Formula;

static OpCost matrix_product(const Inputs *in, const Formula *formula) {
  (void)formula;
  double inner = dim(in, 0, -1), columns = rank_of(in, 1) == 1 ? 1 : dim(in, 1, -1);
  return with_output(in, 2 * elements(in, 0) * columns, elements(in, 0) / inner * columns);
}

enum { STRIDE, PADDING, DILATION, TRANSPOSED };

static OpCost convolution(const Inputs *in, const Formula *formula) {
  const size_t *at = formula->parameters;
  size_t rank = rank_of(in, 1);
  if (rank < 3 || rank_of(in, 0) + 1 < rank || (at[TRANSPOSED] && value_of(in, at[TRANSPOSED], 0) != 0))
    return (OpCost){NAN, NAN};
  double output = (rank_of(in, 0) == rank ? dim(in, 0, 0) : 1) * dim(in, 1, 0);
  for (size_t i = 0; i + 2 < rank; i++) {
    int axis = (int)i + 2 - (int)rank;
    double reach = value_of(in, at[DILATION], i) * (dim(in, 1, axis) - 1) + 1;
    output *=
        floor((dim(in, 0, axis) + 2 * value_of(in, at[PADDING], i) - reach) / value_of(in, at[STRIDE], i)) +
        1;
  }
  return with_output(in, 2 * output * elements(in, 1) / dim(in, 1, 0), output);
}

// Inputs: the output's gradient, the input, the weight. Each gradient wanted costs one forward pass.
static OpCost convolution_backward(const Inputs *in, const Formula *formula) {
  enum { IS_TRANSPOSED = 7, WANTED = 10 };
  (void)formula;
  double is_transposed = value_of(in, IS_TRANSPOSED, 0), wants_input = value_of(in, WANTED, 0),
         wants_weight = value_of(in, WANTED, 1);
  double pass = 2 * elements(in, is_transposed > 0) * elements(in, 2) / dim(in, 2, 0);
  return with_output(in, pass * (wants_input + wants_weight),
                     wants_input * elements(in, 1) + wants_weight * elements(in, 2));
}

// Query, key and value are (batch, head, position, feature). `flops_each` is 1 forward, and 2.5 backward,
// which has five products for the forward pass's two. A causal mask halves the work.
static OpCost attention(const Inputs *in, const Formula *formula) {
  double queries = elements(in, 0) / dim(in, 0, -1), keys = dim(in, 1, -2);
  double is_causal = value_of(in, formula->parameters[0], 0);
  double pairs = queries * keys * (1 - is_causal * (dim(in, 0, -2) == keys ? 0.5 : is_causal > 0 ? NAN : 0));
  double output =
      formula->first ? elements(in, 0) + elements(in, 1) + elements(in, 2) : queries * dim(in, 2, -1);
  return with_output(in, formula->flops_each * 2 * pairs * (dim(in, 0, -1) + dim(in, 2, -1)), output);
}

static OpCost like_first_input(const Inputs *in, const Formula *formula) {
  return with_output(in, formula->flops_each * elements(in, 0), elements(in, 0));
}

static OpCost broadcast(const Inputs *in, const Formula *formula) {
  size_t count = json_array_size(in->shapes), rank = 0;
  for (size_t i = 0; i < count; i++)
    rank = max_size(rank, rank_of(in, i));
  double output = count ? 1 : NAN;
  for (size_t axis = 1; axis <= rank; axis++) {
    double size = 1;
    for (size_t i = 0; i < count; i++)
      size = rank_of(in, i) >= axis && dim(in, i, -(int)axis) != 1 ? dim(in, i, -(int)axis) : size;
    output *= size;
  }
  return with_output(in, formula->flops_each * output, output);
}

// Writes its first input and reads the others.
static OpCost overwrite(const Inputs *in, const Formula *formula) {
  (void)formula;
  return (OpCost){isnan(elements(in, 0)) ? NAN : 0, input_bytes(in)};
}

static const Formula FORMULAS[] = {
    {" mm bmm mv _scaled_mm _int_mm ", matrix_product, 0, 0, {0}},
    {" addmm baddbmm addmv _addmm_activation ", matrix_product, 1, 0, {0}},
    {" conv1d conv2d conv3d ", convolution, 0, 0, {3, 4, 5}},
    {" convolution _convolution ", convolution, 0, 0, {3, 4, 5, 6}},
    {" convolution_backward ", convolution_backward, 0, 0, {0}},
    {" _scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu ",
     attention,
     0,
     1,
     {4}},
    {" _scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention ", attention, 0, 1, {6}},
    {" _scaled_dot_product_flash_attention_backward ", attention, 1, 2.5, {10}},
    {" _scaled_dot_product_flash_attention_for_cpu_backward ", attention, 1, 2.5, {6}},
    {" _scaled_dot_product_efficient_attention_backward ", attention, 1, 2.5, {10}},
    {" _scaled_dot_product_cudnn_attention_backward ", attention, 1, 2.5, {13}},
    {" native_layer_norm native_batch_norm cudnn_batch_norm miopen_batch_norm native_group_norm _softmax"
     " _log_softmax ",
     like_first_input,
     0,
     5,
     {0}},
    {" _fused_rms_norm _softmax_backward_data _log_softmax_backward_data ", like_first_input, 0, 4, {0}},
    {" native_layer_norm_backward native_batch_norm_backward cudnn_batch_norm_backward "
     "miopen_batch_norm_backward"
     " native_group_norm_backward _fused_rms_norm_backward ",
     like_first_input,
     0,
     8,
     {0}},
    {" add sub rsub mul div neg abs pow sqrt rsqrt reciprocal exp log sin cos erf tanh sigmoid relu "
     "leaky_relu gelu"
     " silu clamp clamp_min clamp_max hardtanh maximum minimum threshold threshold_backward tanh_backward"
     " sigmoid_backward gelu_backward silu_backward leaky_relu_backward hardtanh_backward masked_fill ",
     broadcast,
     0,
     1,
     {0}},
    {" addcmul addcdiv lerp ", broadcast, 0, 3, {0}},
    {" copy fill zero ", overwrite, 0, 0, {0}},
};

static const Formula *find_formula(const char *name) {
  static const char PREFIX[] = "aten::";
  if (!starts_with(name, PREFIX) || strchr(name, ' '))
    return NULL;
  name += strlen(PREFIX);
  char word[96];
  snprintf(word, sizeof word, " %.*s ", (int)(strlen(name) - ends_with(name, "_")),
           name); // add_ costs what add does
  for (size_t i = 0; i < COUNT_OF(FORMULAS); i++)
    if (strstr(FORMULAS[i].names, word))
      return &FORMULAS[i];
  return NULL;
}

bool op_has_cost(const char *name) {
  return find_formula(name);
}

static json_t *parse_list(const char *text) {
  return text ? json_loads(text, 0, NULL) : NULL;
}

double first_input_bytes(const char *shapes, const char *types) {
  Inputs in = {.shapes = parse_list(shapes), .types = parse_list(types)};
  double bytes = bytes_of(&in, 0);
  json_decref(in.shapes);
  json_decref(in.types);
  return bytes;
}

OpCost op_cost(OpCall call, char dtype[DTYPE_SIZE]) {
  const Formula *formula = find_formula(call.name);
  Inputs in = {.types = parse_list(call.types), .first = formula ? formula->first : 0};
  const char *type = isnan(element_size(&in, 0)) ? "" : type_of(&in, 0);
  snprintf(dtype, DTYPE_SIZE, "%s", starts_with(type, "c10::") ? type + strlen("c10::") : type);
  OpCost cost = {NAN, NAN};
  if (formula) {
    in.shapes = parse_list(call.shapes);
    in.values = parse_list(call.concrete_inputs);
    cost = formula->cost(&in, formula);
  }
  json_decref(in.shapes);
  json_decref(in.types);
  json_decref(in.values);
  bool is_known = isfinite(cost.flops) && cost.flops >= 0;
  return (OpCost){is_known ? cost.flops : NAN, is_known && isfinite(cost.bytes) ? cost.bytes : NAN};
}
