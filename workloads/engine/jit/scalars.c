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

static bool calculate(const char *name, Argument a, Argument b, Argument *result) {
  double x = number_of(a), y = number_of(b);
  if (strcmp(name, "div") == 0)
    return *result = NUMBER(x / y), y != 0;
  bool adds = strcmp(name, "add") == 0, subtracts = strcmp(name, "sub") == 0;
  if (!adds && !subtracts && strcmp(name, "mul") != 0)
    return false;
  if (a.type == IS_NUMBER || b.type == IS_NUMBER)
    return *result = NUMBER(adds ? x + y : subtracts ? x - y : x * y), true;
  *result = INTEGER(0);
  return !(adds        ? __builtin_add_overflow(a.integer, b.integer, &result->integer)
           : subtracts ? __builtin_sub_overflow(a.integer, b.integer, &result->integer)
                       : __builtin_mul_overflow(a.integer, b.integer, &result->integer));
}

bool evaluate_scalars(const char *kind, const Argument *args, size_t count, Argument *result) {
  for (size_t i = 0; i < count; i++)
    if (args[i].type != IS_INTEGER && args[i].type != IS_NUMBER && args[i].type != IS_FLAG)
      return false;
  if (!starts_with(kind, "aten::"))
    return false;
  const char *name = kind + strlen("aten::");
  if (count == 1)
    return strcmp(name, "__not__") == 0
               ? compare("eq", args[0], INTEGER(0), result)
               : strcmp(name, "neg") == 0 && calculate("mul", args[0], INTEGER(-1), result);
  return count == 2 && (compare(name, args[0], args[1], result) || calculate(name, args[0], args[1], result));
}
