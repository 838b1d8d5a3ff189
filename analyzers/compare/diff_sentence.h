// The words that open a diff.
#pragma once

#include "analyzers/compare/diff.h"
#include "analyzers/compare/noise.h"

// The comparison of one type of step.
typedef struct {
  Matchup sides;
  DiffRules rules;
  const Join *join;
  const Noise *noise;
  double totals[2]; // of the rows
} Comparison;

// Adds sentences, each with a space before it.
void describe_comparison(const Comparison *comparison, Buffer *out);
// Whether each side has the metric for two runs or more.
bool has_runs_to_compare(const Comparison *comparison);
// Whether a row's change stands clear of the noise between those.
bool row_has_changed(const Comparison *comparison, const Pair *pair);
// NULL unless the rows are names, with their wall times.
const Growth *row_quiet_growth(const Comparison *comparison, const Pair *pair);
