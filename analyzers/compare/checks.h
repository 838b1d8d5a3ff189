// What the gate's checks share: their rules, the table of their results, and the verdict's sentences.
#pragma once

#include "analyzers/compare/growth.h"
#include "analyzers/compare/matchups.h"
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

static inline Verdict worse_verdict(Verdict a, Verdict b) {
  return a > b ? a : b;
}

typedef struct {
  double threshold; // 0.05 for 5%
  bool checks_time, checks_memory;
  bool requires_memory; // so that memory that was not recorded is an error
  bool is_strict;       // so a pass must also rule out that everything slowed alike
  size_t looks;         // how often the same runs may be judged as more come in; 0 for once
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
  CHECK_VERDICT,
  CHECK_STEP_TYPE
};

// Adds the report's first section, which the checks and the budgets fill.
Table *gate_add_checks(Report *report);

// The judging of one type of step.
typedef struct {
  Matchup sides;
  GateRules rules;
  double significance; // a p value under this is proof
  double bound_tail;   // the chance that a pass may leave
  Table *checks;
  Buffer *sentences; // each begins with a space
  Notes *notes;
} Judge;

Judge judge_for(Matchup sides, GateRules rules, size_t type_count, Report *report, Buffer *sentences);
// The growth of figures that are listed by run, those before first.
Growth judge_growth(const Judge *judge, const double *values, double whole);
// Whether the growth is over the threshold, with a p value under the significance divided by `tests`.
bool judge_is_proven(const Judge *judge, Growth growth, double tests);
bool judge_is_within(const Judge *judge, Growth growth);

// VERDICT_COUNT makes a row that is only evidence for another.
void judge_add_check(const Judge *judge, const char *metric, const char *name, Growth growth,
                     Verdict verdict);

typedef void AddAmount(Buffer *out, double amount);
// "from A to B (+C%)".
void add_growth(Buffer *out, Growth growth, AddAmount *add_amount);
// Adds the sentence "WHAT went from A to B (+C%)."
void judge_describe(const Judge *judge, const char *what, Growth growth, AddAmount *add_amount);
