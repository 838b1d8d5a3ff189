#include "analyzers/tables/durations.h"

#include "base/number.h"

#include <math.h>

// Puts the value of rank `wanted` in its place, with none larger before it and none smaller after. Splitting
// at the middle of the range of values, not at a pivot, ends within 64 rounds on any input.
static void select_rank(int64_t *values, size_t count, size_t wanted, int64_t low, int64_t high) {
  while (low < high) {
    int64_t middle = low + (high - low) / 2, below_max = low, above_min = high;
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
      int64_t value = values[i];
      bool is_below = value <= middle;
      below_max = is_below ? max_i64(below_max, value) : below_max;
      above_min = is_below ? above_min : min_i64(above_min, value);
      values[i] = values[below];
      values[below] = value;
      below += is_below;
    }
    if (wanted < below) {
      count = below;
      high = below_max;
    } else {
      values += below;
      count -= below;
      wanted -= below;
      low = above_min;
    }
  }
}

static int64_t percentile(int64_t *values, size_t count, size_t percent, const Spread *range) {
  size_t rank = (count - 1) * percent / 100, remainder = (count - 1) * percent % 100;
  select_rank(values, count, rank, range->min, range->max);
  int64_t next = range->max;
  for (size_t i = rank + 1; i < count; i++)
    next = min_i64(next, values[i]);
  return values[rank] + scaled(next - values[rank], (int64_t)remainder, 100);
}

Spread spread_of(int64_t *values, size_t count) {
  Spread spread = {.min = INT64_MAX, .max = INT64_MIN, .stddev = BLANK};
  long double mean = 0, squares = 0;
  for (size_t i = 0; i < count; i++) {
    spread.min = min_i64(spread.min, values[i]);
    spread.max = max_i64(spread.max, values[i]);
    mean += (long double)values[i];
  }
  mean /= (long double)count;
  for (size_t i = 0; i < count; i++)
    squares += ((long double)values[i] - mean) * ((long double)values[i] - mean);
  if (count > 1)
    spread.stddev = llroundl(sqrtl(squares / (long double)(count - 1)));
  spread.median = percentile(values, count, 50, &spread);
  spread.p95 = percentile(values, count, 95, &spread);
  spread.p99 = percentile(values, count, 99, &spread);
  return spread;
}
