// tracecsv gate.
#include "pipeline/gate.h"

#include "analyzers/compare/budget_checks.h"
#include "parsers/budgets.h"
#include "parsers/summary/quantity.h"
#include "pipeline/compared.h"

typedef struct {
  const Request *request;
  GateRules rules;
  Budgets budgets;
  BudgetChecks checks;
  Compared sides[2]; // the baseline, which may stay empty, and the candidate
  Report *report;
  Ruling ruling;
} GateRun;

static bool read_rules(GateRun *run, Error *error) {
  const char *list = run->request->checks;
  run->rules = default_gate_rules(run->request);
  run->rules.is_strict = run->request->is_strict;
  run->rules.checks_time = run->rules.checks_memory = !list;
  for (Slice rest = list_items(list), check; slice_split(&rest, ',', &check);) {
    if (slice_equals_ignoring_case(slice_trim(check), "time"))
      run->rules.checks_time = true;
    else if (slice_equals_ignoring_case(slice_trim(check), "memory"))
      run->rules.checks_memory = run->rules.requires_memory = true;
    else
      return fail(error, "--checks takes time, memory or time,memory, not '%s'", list);
  }
  return true;
}

static bool add_check(GateRun *run, const Budget *budget, Error *error) {
  BudgetCheck check;
  Quantity bound;
  if (!budget_check_init(&check, budget, error))
    return false;
  if (!quantity_parse(slice_of(budget->bound), check.type, '.', &bound) || bound.value == BLANK ||
      strchr(budget->bound, ','))
    return fail(error, "'%s' is no number for %s; write one such as 40, 2.5ms or 512MB", budget->bound,
                budget->column);
  if (check.type == COLUMN_INTEGER && !bound.has_unit && strtod(budget->bound, NULL) != (double)bound.value)
    return fail(error, "%s is a whole number, and '%s' is not", budget->column, budget->bound);
  check.bound = bound.value;
  vec_push(&run->checks.list, check);
  return true;
}

static bool read_budgets(GateRun *run, Error *error) {
  vec_each (text, &run->request->budgets)
    if (!budgets_add(&run->budgets, *text, error))
      return false;
  vec_each (path, &run->request->budget_files)
    if (!check_not_output(*path, run->request, error) || !budgets_add_file(&run->budgets, *path, error))
      return false;
  vec_each (budget, &run->budgets.list) {
    if (!add_check(run, budget, error)) {
      error_locate(error, budget->text);
      return false;
    }
  }
  return true;
}

static bool read_sides(GateRun *run, Error *error) {
  const Request *request = run->request;
  size_t count = request->inputs.count;
  if (count != 2 && (count != 1 || run->checks.list.count == 0))
    return fail(error, "gate takes BASELINE and CANDIDATE, --before and --after, or CANDIDATE and a "
                       "--budget; put several runs in a folder");
  Compared *first = run->sides + 2 - count;
  for (size_t i = 0; i < count; i++) {
    first[i].rules.is_for_gate = true;
    if (count == 2)
      compared_plan_for_gate(&first[i]);
    if (!compared_open_one(&first[i], request->inputs.items[i], request, error))
      return false;
  }
  Summarizer *candidate = &run->sides[AFTER].summarizer;
  budget_checks_plan(&run->checks, &candidate->plan);
  if (run->checks.list.count > 0)
    candidate->baseline_refusal =
        "budgets need each step of the candidate, which a baseline file does not keep; use its traces";
  return compared_read(first, count, request, error);
}

static bool judge(GateRun *run, Error *error) {
  Report *report = run->report;
  RunSets *baseline = &run->sides[BEFORE].runs, *candidate = &run->sides[AFTER].runs;
  gate_add_checks(report);
  if (run_sets_count_runs(baseline) == 0)
    report_add_section(report, "causes", NULL, NULL, 0);
  else if (!gate_compare(baseline, candidate, run->rules, report, &run->ruling, error))
    return false;
  Verdict on_budgets = VERDICT_PASS;
  if (!budget_checks_judge(&run->checks, candidate, report, &on_budgets, error))
    return false;
  run->ruling.breaks_budget = on_budgets != VERDICT_PASS;
  run->ruling.verdict = worse_verdict(run->ruling.verdict, on_budgets);
  gate_conclude(report, run->ruling.verdict, baseline, candidate);
  return true;
}

static void free_budgets(GateRun *run) {
  budget_checks_free(&run->checks);
  budgets_free(&run->budgets);
}

bool gate_check_request(const Request *request, Error *error) {
  GateRun run = {.request = request};
  bool is_sound = read_rules(&run, error) && read_budgets(&run, error);
  free_budgets(&run);
  return is_sound;
}

bool gate_on_inputs(const Request *request, size_t looks, Result *result, Ruling *ruling, Error *error) {
  GateRun run = {.request = request, .report = &result->report};
  bool succeeded = read_rules(&run, error);
  run.rules.looks = looks;
  succeeded = succeeded && read_budgets(&run, error) && read_sides(&run, error) && judge(&run, error);
  *ruling = run.ruling;
  bool is_doubtful = run.ruling.verdict == VERDICT_SUSPECT ||
                     (run.ruling.verdict == VERDICT_INCONCLUSIVE && request->is_strict);
  result->outcome = run.ruling.verdict == VERDICT_REGRESSED ? OUTCOME_REGRESSED
                    : is_doubtful                           ? OUTCOME_SUSPECT
                                                            : OUTCOME_DONE;
  compared_close(run.sides, 2, result);
  free_budgets(&run);
  return succeeded;
}
