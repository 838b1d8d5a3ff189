// How a figure grew from one side's runs to the other's.
#pragma once

#include "analyzers/compare/join.h"
#include "analyzers/compare/statistics.h"

typedef struct {
  double before, after; // means over the runs; NaN if not recorded
  double change;        // 0.25 for 25% more
  double most_before, least_after;
  Difference logs; // timing noise is proportional, so the test is on logarithms
  double p_value;
} Growth;

Growth growth_of_runs(const RunSet *before, const RunSet *after, RunFigure figure);
// `whole` is the step time: a row that is absent counts as a very small share of it.
Growth growth_of_row(const Pair *pair, Metric metric, double whole);
