// tracecsv gate: whether the candidate's runs are slower or larger than the baseline's.
#pragma once

#include "analyzers/compare/join.h"
#include "model/report.h"

// From best to worst.
typedef enum {
  VERDICT_PASS,
  VERDICT_INCONCLUSIVE,
  VERDICT_SUSPECT,
  VERDICT_REGRESSED,
  VERDICT_COUNT
} Verdict;

extern const char *const VERDICT_NAMES[VERDICT_COUNT];

typedef struct {
  double threshold; // 0.05 for 5%
  bool checks_time, checks_memory;
  bool requires_memory; // so that memory that was not recorded is an error
} GateRules;

enum {
  CHECK_METRIC,
  CHECK_NAME,
  CHECK_BEFORE,
  CHECK_AFTER,
  CHECK_UNIT,
  CHECK_CHANGE,
  CHECK_LOW,
  CHECK_HIGH,
  CHECK_VERDICT
};

// Adds the report's first section, which the functions below and budgets fill.
Table *gate_add_checks(Report *report);
// Compares the sides, raising `verdict` and adding to the headline.
bool gate_compare(RunSet *baseline, RunSet *candidate, GateRules rules, Report *report, Verdict *verdict,
                  Error *error);
// Gives the report its verdict, and opens the headline with it. The baseline may be empty.
void gate_conclude(Report *report, Verdict verdict, const RunSet *baseline, const RunSet *candidate);
