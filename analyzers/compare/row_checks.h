// A row can be proven slower where the whole step is too noisy to be. Both checks add such rows to the table.
#pragma once

#include "analyzers/compare/checks.h"
#include "analyzers/compare/evidence.h"

// All zeros is nothing found.
typedef struct {
  bool has_regressed;
  bool is_doubtful; // a row grew by more than the threshold allows the step, short of proof
  Buffer name;      // of the proven row that grew most; the caller frees it
  Growth growth;
  Lens lens; // that proved it
} RowFinding;

// By mean wall time. The significance is divided by `caution`.
RowFinding check_mean_rows(const Judge *judge, Growth step, double caution);
// `step` is the calibrated quiet step.
RowFinding check_quiet_rows(const Judge *judge, const Evidence *evidence, Growth step);
// The share of a step by which proven rows must grow.
double least_row_growth(const Judge *judge);
