// Finds the worst step of each budget in the candidate's summary.
#pragma once

#include "analyzers/compare/checks.h"
#include "model/budget.h"

typedef struct {
  const Budget *budget;
  int figure; // a StepColumn, or for a row a Figure
  ColumnType type;
  int64_t bound;
  int64_t worst; // BLANK until seen
  bool name_is_found, is_lacking_in_a_step;
} BudgetCheck;

// All zeros is none.
typedef struct {
  Vec(BudgetCheck) list;
  Pool names; // of the rows that are bounded
} BudgetChecks;

// Finds the budget's column. The caller then sets `bound`, in the unit of `type`.
bool budget_check_init(BudgetCheck *check, const Budget *budget, Error *error);
// Adds what the checks need of traces. The plan borrows from them.
void budget_checks_plan(BudgetChecks *checks, Plan *plan);
// Adds a check for each to the report and raises `verdict`. Fails on one that names nothing recorded,
// unless it bans the name.
bool budget_checks_judge(BudgetChecks *checks, const RunSets *candidate, Report *report, Verdict *verdict,
                         Error *error);
void budget_checks_free(BudgetChecks *checks);
