#include "analyzers/cost/formula.h"

#include "analyzers/cost/dtypes.h"
#include "base/number.h"
#include "base/text.h"

static const json_t *entry_of(const Inputs *in, const json_t *list, size_t input) {
  return json_array_get(list, in->formula->first + input);
}

static size_t input_count(const Inputs *in) {
  return max_size(json_array_size(in->shapes), in->formula->first) - in->formula->first;
}

size_t operand_count(const Inputs *in) {
  return in->formula->operands ? min_size(in->formula->operands, input_count(in)) : input_count(in);
}

size_t rank_of(const Inputs *in, size_t input) {
  return json_array_size(entry_of(in, in->shapes, input));
}

static double size_of_axis(const json_t *shape, size_t axis) {
  const json_t *size = json_array_get(shape, axis);
  return json_is_integer(size) && json_integer_value(size) >= 0 ? (double)json_integer_value(size) : NAN;
}

double dim(const Inputs *in, size_t input, int axis) {
  return size_of_axis(entry_of(in, in->shapes, input),
                      axis < 0 ? rank_of(in, input) - (size_t)-axis : (size_t)axis);
}

// An axis with a stride of 0 repeats one element. `strides` may be NULL.
static double stored_elements(const json_t *shape, const json_t *strides) {
  double count = shape ? 1 : NAN;
  for (size_t axis = 0; axis < json_array_size(shape); axis++) {
    const json_t *stride = json_array_get(strides, axis);
    bool repeats =
        json_is_integer(stride) && json_integer_value(stride) == 0 && size_of_axis(shape, axis) > 0;
    count *= repeats ? 1 : size_of_axis(shape, axis);
  }
  return count;
}

double elements(const Inputs *in, size_t input) {
  return stored_elements(entry_of(in, in->shapes, input), NULL);
}

const char *type_of(const Inputs *in, size_t input) {
  const char *type = json_string_value(entry_of(in, in->types, input));
  return type ? type : "";
}

double value_of(const Inputs *in, size_t input, size_t index) {
  const char *text = json_string_value(entry_of(in, in->values, input));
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

// The trace gives no dtype for a list of tensors. In the ops here those are scales, and small.
double input_bytes(const Inputs *in) {
  double bytes = 0;
  for (size_t i = 0; i < in->formula->first + operand_count(in); i++) {
    const json_t *shape = json_array_get(in->shapes, i);
    const char *type = json_string_value(json_array_get(in->types, i));
    if (json_array_size(shape) > 0 && compare_text(type, "TensorList") != 0)
      bytes += stored_elements(shape, json_array_get(in->strides, i)) * dtype_size(type);
  }
  return bytes;
}

OpCost with_output_of(const Inputs *in, double flops, double output_elements, double element_size) {
  size_t last = input_count(in) - 1;
  double asked =
      input_count(in) > operand_count(in) && rank_of(in, last) > 0 ? dtype_size(type_of(in, last)) : NAN;
  if (isnan(asked) && in->formula->out_dtype)
    asked = dtype_size_of_number(value_of(in, in->formula->out_dtype, 0));
  return (OpCost){flops, input_bytes(in) + output_elements * (isnan(asked) ? element_size : asked)};
}

OpCost with_output(const Inputs *in, double flops, double output_elements) {
  return with_output_of(in, flops, output_elements, dtype_size(type_of(in, 0)));
}
