// How a figure grew from one side's runs to the other's.
#pragma once

#include "analyzers/compare/join.h"
#include "analyzers/compare/statistics.h"

typedef struct {
  double before, after; // means over the runs; NaN if not recorded
  double change;        // 0.25 for 25% more
  double most_before, least_after;
  Difference logs; // timing noise is proportional, so the test is on logarithms
  double p_value;  // of a rise; NaN with one run a side
} Growth;

// `values` has the runs before, then those after. `whole` is the step time, or 0 for a figure that is no part
// of it: a part that is absent counts as a very small share.
Growth growth_of(const double *values, size_t before_count, size_t after_count, double whole);
Growth growth_of_runs(const RunSet *before, const RunSet *after, RunFigure figure);
Growth growth_of_row(const Pair *pair, Metric metric, double whole);

static inline double growth_amount(Growth growth) {
  return growth.after - growth.before;
}

// The change that is exceeded with this probability. NaN with one run a side.
double growth_upper_bound(Growth growth, double tail);
double growth_lower_bound(Growth growth, double tail);
// Whether a change either way has so small a p value.
bool growth_is_clear(Growth growth, double p_value);
