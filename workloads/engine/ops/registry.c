#include "workloads/engine/ops.h"

#define LIST_OP(op) &(op),

const Op *op_named(const char *name) {
  static const Op *const ALL[] = {GRAPH_OPS(LIST_OP)};
  for (size_t i = 0; i < COUNT_OF(ALL); i++)
    if (strcmp(name, ALL[i]->name) == 0)
      return ALL[i];
  return NULL;
}

// Where an elementwise op takes a tensor after its first, a number will do too.
static bool fits(Slice type, ArgumentType given, bool number_will_do) {
  bool is_number = given == IS_INTEGER || given == IS_NUMBER;
  if (slice_starts_with(type, "Tensor"))
    return given == IS_TENSOR || (given == IS_NONE && slice_starts_with(type, "Tensor?")) ||
           (is_number && number_will_do);
  if (slice_starts_with(type, "int["))
    return given == IS_INTEGERS;
  if (slice_starts_with(type, "int") || slice_starts_with(type, "ScalarType"))
    return given == IS_INTEGER;
  return slice_starts_with(type, "bool")  ? given == IS_FLAG
         : slice_starts_with(type, "str") ? given == IS_TEXT
                                          : is_number;
}

bool op_check_arguments(const Op *op, const Argument *args, int count, Error *error) {
  Slice rest = {strchr(op->schema, '(') + 1, strstr(op->schema, ") ->")};
  int position = 0;
  bool is_valid = true;
  for (Slice parameter; is_valid && slice_split(&rest, ',', &parameter);) {
    parameter = slice_trim(parameter);
    if (slice_equals(parameter, "...")) {
      while (position < count && is_valid)
        is_valid = fits(slice_of("Tensor"), args[position++].type, true);
    } else if (!slice_equals(parameter, "*")) {
      is_valid = position < count && fits(parameter, args[position].type, op->program && position > 0);
      position++;
    }
  }
  return (is_valid && position == count) || fail(error, "the arguments do not fit %s", op->schema);
}
