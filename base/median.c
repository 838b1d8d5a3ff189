#include "base/median.h"

#include "base/number.h"

static int compare_numbers(const void *a, const void *b) {
  return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

void sort_numbers(Numbers *values) {
  if (values->count > 0)
    qsort(values->items, values->count, sizeof *values->items, compare_numbers);
}

int64_t lower_median(Numbers *values) {
  sort_numbers(values);
  return values->count > 0 ? values->items[(values->count - 1) / 2] : BLANK;
}
