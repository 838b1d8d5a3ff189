#include "analyzers/compare/growth.h"

#include <math.h>

// A few runs can agree by luck, so the deviation is never taken to be less than this.
static const double LEAST_DEVIATION = 0.01;
static const double LEAST_SHARE = 0.0005;

Growth growth_of(const double *values, size_t before_count, size_t after_count, double whole) {
  double floor = whole > 0 ? LEAST_SHARE * whole : 1, *logs = NEW_ZEROED(double, before_count + after_count);
  Growth growth = {.most_before = -INFINITY, .least_after = INFINITY};
  for (size_t i = 0; i < before_count + after_count; i++) {
    if (i < before_count) {
      growth.before += values[i] / (double)before_count;
      growth.most_before = fmax(growth.most_before, values[i]);
    } else {
      growth.after += values[i] / (double)after_count;
      growth.least_after = fmin(growth.least_after, values[i]);
    }
    logs[i] = log(values[i] < floor ? floor : values[i]);
  }
  growth.change = growth.after == growth.before ? 0 : growth.after / growth.before - 1;
  growth.logs = difference_of_means(logs, before_count, logs + before_count, after_count, LEAST_DEVIATION);
  growth.p_value = difference_p_value(growth.logs);
  free(logs);
  return growth;
}

Growth growth_of_runs(const RunSet *before, const RunSet *after, RunFigure figure) {
  size_t first = before->runs.count, count = first + after->runs.count;
  double *values = NEW_ZEROED(double, count);
  for (size_t i = 0; i < count; i++)
    values[i] = i < first ? run_figure(before, i, figure) : run_figure(after, i - first, figure);
  Growth growth = growth_of(values, first, count - first, 0);
  free(values);
  return growth;
}

Growth growth_of_row(const Pair *pair, Metric metric, double whole) {
  size_t first = pair->sides[BEFORE].side->runs.count, second = pair->sides[AFTER].side->runs.count;
  double *values = NEW_ZEROED(double, first + second);
  series_by_run(&pair->sides[BEFORE], metric, values);
  series_by_run(&pair->sides[AFTER], metric, values + first);
  Growth growth = growth_of(values, first, second, whole);
  free(values);
  return growth;
}

double growth_upper_bound(Growth growth, double tail) {
  return expm1(growth.logs.difference + difference_margin(growth.logs, tail));
}

double growth_lower_bound(Growth growth, double tail) {
  return expm1(growth.logs.difference - difference_margin(growth.logs, tail));
}

bool growth_is_clear(Growth growth, double p_value) {
  return growth.p_value < p_value || 1 - growth.p_value < p_value;
}
