// tracecsv gate: whether the candidate's runs are slower or larger than the baseline's.
#pragma once

#include "analyzers/compare/checks.h"

typedef struct {
  Verdict verdict;
  bool needs_more_runs; // they could change the verdict
  bool breaks_budget;
} Ruling;

// Compares the sides, each type of step by itself, and adds to the report that gate_add_checks began.
bool gate_compare(RunSets *baseline, RunSets *candidate, GateRules rules, Report *report, Ruling *ruling,
                  Error *error);
// Gives the report its verdict, and opens the headline with it. The baseline may be empty.
void gate_conclude(Report *report, Verdict verdict, const RunSets *baseline, const RunSets *candidate);
