#include "workloads/engine/jit/scalars.h"

static bool compare(const char *name, Argument a, Argument b, Argument *result) {
  static const char *const NAMES[] = {"lt", "le", "gt", "ge", "eq", "ne"};
  bool are_whole = a.type != IS_NUMBER && b.type != IS_NUMBER;
  bool less = are_whole ? a.integer < b.integer : number_of(a) < number_of(b),
       more = are_whole ? a.integer > b.integer : number_of(a) > number_of(b);
  bool same = are_whole ? a.integer == b.integer : number_of(a) == number_of(b);
  const bool TRUTHS[] = {less, less || same, more, more || same, same, !same};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (strcmp(name, NAMES[i]) == 0)
      return *result = FLAG(TRUTHS[i]), true;
  return false;
}

// `fault` is set if the op is known and has no result.
static bool calculate(const char *name, Argument a, Argument b, Argument *result, const char **fault) {
  double x = number_of(a), y = number_of(b);
  if (strcmp(name, "div") == 0) {
    if (y == 0)
      return *fault = "division by zero", false;
    return *result = NUMBER(x / y), true;
  }
  bool adds = strcmp(name, "add") == 0, subtracts = strcmp(name, "sub") == 0;
  if (!adds && !subtracts && strcmp(name, "mul") != 0)
    return false;
  if (a.type == IS_NUMBER || b.type == IS_NUMBER)
    return *result = NUMBER(adds ? x + y : subtracts ? x - y : x * y), true;
  *result = INTEGER(0);
  if (adds        ? __builtin_add_overflow(a.integer, b.integer, &result->integer)
      : subtracts ? __builtin_sub_overflow(a.integer, b.integer, &result->integer)
                  : __builtin_mul_overflow(a.integer, b.integer, &result->integer))
    return *fault = "the result does not fit in 64 bits", false;
  return true;
}

static bool evaluate(const char *kind, const Argument *args, size_t count, Argument *result,
                     const char **fault) {
  for (size_t i = 0; i < count; i++)
    if (args[i].type != IS_INTEGER && args[i].type != IS_NUMBER && args[i].type != IS_FLAG)
      return false;
  if (!starts_with(kind, "aten::"))
    return false;
  const char *name = kind + strlen("aten::");
  if (count == 1)
    return strcmp(name, "__not__") == 0
               ? compare("eq", args[0], INTEGER(0), result)
               : strcmp(name, "neg") == 0 && calculate("mul", args[0], INTEGER(-1), result, fault);
  return count == 2 &&
         (compare(name, args[0], args[1], result) || calculate(name, args[0], args[1], result, fault));
}

bool evaluate_scalars(const char *kind, const Argument *args, size_t count, Argument *result) {
  return evaluate(kind, args, count, result, &(const char *){NULL});
}

const char *scalar_fault(const char *kind, const Argument *args, size_t count) {
  const char *fault = NULL;
  evaluate(kind, args, count, &(Argument){0}, &fault);
  return fault;
}
