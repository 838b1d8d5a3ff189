// Follows the worst step of each budget through the candidate's traces.
#pragma once

#include "analyzers/compare/gate.h"
#include "analyzers/timeline/timeline.h"
#include "model/budget.h"
#include "model/timings.h"

typedef struct {
  const Budget *budget;
  int figure; // a StepFigure, or for a row a Figure
  ColumnType type;
  int64_t bound;
  int64_t worst; // BLANK until seen
  bool name_is_found;
} BudgetCheck;

typedef Vec(BudgetCheck) BudgetChecks;

// Finds the budget's column. The caller then sets `bound`, in the unit of `type`.
bool budget_check_init(BudgetCheck *check, const Budget *budget, Error *error);
void budget_checks_add_trace(BudgetChecks *checks, Timeline *timeline);
// A table has no single steps, so the mean over its `steps` stands in.
void budget_checks_add_summary(BudgetChecks *checks, const Timings *summary, int64_t steps);
// Adds a check for each to the report and raises `verdict`. Fails on one that names nothing recorded.
bool budget_checks_judge(const BudgetChecks *checks, Report *report, Verdict *verdict, Error *error);
