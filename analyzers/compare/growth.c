#include "analyzers/compare/growth.h"

#include <math.h>

// A few runs can agree by luck, so the deviation is never taken to be less than this.
static const double LEAST_DEVIATION = 0.01;
static const double LEAST_SHARE = 0.0005;

// `values` has the runs before, then those after, and is freed.
static Growth growth_of(double *values, size_t before_count, size_t after_count, double floor) {
  Growth growth = {.most_before = -INFINITY, .least_after = INFINITY};
  for (size_t i = 0; i < before_count + after_count; i++) {
    if (i < before_count) {
      growth.before += values[i] / (double)before_count;
      growth.most_before = fmax(growth.most_before, values[i]);
    } else {
      growth.after += values[i] / (double)after_count;
      growth.least_after = fmin(growth.least_after, values[i]);
    }
    values[i] = log(values[i] < floor ? floor : values[i]);
  }
  growth.change = growth.after == growth.before ? 0 : growth.after / growth.before - 1;
  growth.logs =
      difference_of_means(values, before_count, values + before_count, after_count, LEAST_DEVIATION);
  growth.p_value = difference_p_value(growth.logs);
  free(values);
  return growth;
}

Growth growth_of_runs(const RunSet *before, const RunSet *after, RunFigure figure) {
  size_t first = before->runs.count, count = first + after->runs.count;
  double *values = NEW_ZEROED(double, count);
  for (size_t i = 0; i < count; i++)
    values[i] = i < first ? run_figure(before, i, figure) : run_figure(after, i - first, figure);
  return growth_of(values, first, count - first, 1);
}

Growth growth_of_row(const Pair *pair, Metric metric, double whole) {
  size_t first = pair->sides[BEFORE].side->runs.count, second = pair->sides[AFTER].side->runs.count;
  double *values = NEW_ZEROED(double, first + second);
  series_by_run(&pair->sides[BEFORE], metric, values);
  series_by_run(&pair->sides[AFTER], metric, values + first);
  return growth_of(values, first, second, LEAST_SHARE * whole);
}
