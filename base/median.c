#include "base/median.h"

#include "base/number.h"

static int compare_numbers(const void *a, const void *b) {
  return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t lower_median(Numbers *values) {
  if (values->count == 0)
    return BLANK;
  qsort(values->items, values->count, sizeof *values->items, compare_numbers);
  return values->items[(values->count - 1) / 2];
}
