#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/messages.h"
#include "cli/side_loader.h"
#include "parsers/budgets.h"
#include "parsers/summary/quantity.h"
#include "render/documents.h"
#include "render/formats.h"

typedef struct {
  const Options *options;
  GateRules rules;
  Budgets budgets;
  BudgetChecks checks;
  SideLoader sides[2]; // the baseline, which may stay empty, and the candidate
  Report report;
  Verdict verdict;
} GateRun;

static bool read_rules(GateRun *run, Error *error) {
  const char *list = run->options->checks;
  run->rules = (GateRules){
      .threshold = run->options->threshold_pct / 100, .checks_time = !list, .checks_memory = !list};
  for (Slice rest = list ? slice_of(list) : (Slice){0}, check; slice_split(&rest, ',', &check);) {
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
  vec_push(&run->checks, check);
  return true;
}

static bool read_budgets(GateRun *run, Error *error) {
  vec_each (text, &run->options->budgets)
    if (!budgets_add(&run->budgets, *text, error))
      return false;
  vec_each (path, &run->options->budget_files)
    if (!budgets_add_file(&run->budgets, *path, error))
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
  const Options *options = run->options;
  size_t count = options->operands.count;
  if (count != 2 && (count != 1 || run->checks.count == 0))
    return fail(
        error,
        "gate takes BASELINE and CANDIDATE, or CANDIDATE and a --budget; put several runs in a folder");
  SideLoader *first = run->sides + 2 - count;
  run->sides[1].budgets = &run->checks;
  bool steady_steps_only = true;
  for (size_t i = 0; i < count; i++) {
    first[i].measuring = (Measuring){.views = count == 2 ? VIEW_BIT(VIEW_PLACED) : 0, .is_for_gate = true};
    if (!side_loader_list(&first[i], &(Strings){&options->operands.items[i], 1, 1}, options, error))
      return false;
    steady_steps_only &= !side_loader_is_summary(&first[i]);
  }
  for (size_t i = 0; i < count; i++)
    if (!side_loader_read(&first[i], options, steady_steps_only, error))
      return false;
  return true;
}

static bool judge(GateRun *run, Error *error) {
  Report *report = &run->report;
  Side *baseline = &run->sides[0].side, *candidate = &run->sides[1].side;
  gate_add_checks(report);
  if (baseline->runs.count == 0)
    report_add_section(report, "causes", NULL, NULL, 0);
  else if (!gate_compare(baseline, candidate, run->rules, report, &run->verdict, error))
    return false;
  if (!budget_checks_judge(&run->checks, report, &run->verdict, error))
    return false;
  gate_conclude(report, run->verdict, baseline, candidate);
  return true;
}

static ExitCode exit_code_of(const GateRun *run) {
  bool is_doubtful =
      run->verdict == VERDICT_SUSPECT || (run->verdict == VERDICT_INCONCLUSIVE && run->options->is_strict);
  return run->verdict == VERDICT_REGRESSED ? EXIT_REGRESSED : is_doubtful ? EXIT_SUSPECT : EXIT_DONE;
}

static bool write_verdict(const GateRun *run, Error *error) {
  Destination destination;
  if (!destination_open(&destination, run->options, error))
    return false;
  Output *output = &destination.output;
  Format format = run->options->format;
  if (format == FORMAT_TABLE)
    write_text_report(output, &run->report);
  else if (format == FORMAT_MARKDOWN)
    write_markdown_report(output, &run->report);
  else if (format == FORMAT_JSON)
    write_json_report(output, &run->report);
  else if (format == FORMAT_JUNIT)
    write_junit_report(output, &run->report, exit_code_of(run) != EXIT_DONE);
  else
    write_csv(output, &run->report.sections[0].table);
  return destination_close(&destination, error);
}

ExitCode run_gate(const Options *options, Error *error) {
  GateRun run = {.options = options};
  bool succeeded = read_rules(&run, error) && read_budgets(&run, error) && read_sides(&run, error) &&
                   judge(&run, error) && write_verdict(&run, error);
  side_loaders_close(run.sides, 2, options->quiet || !succeeded);
  if (succeeded)
    say(run.report.verdict, strchr(run.report.headline.items, ' ') + 1);
  ExitCode code = succeeded ? exit_code_of(&run) : EXIT_ERROR;
  report_free(&run.report);
  vec_free(&run.checks);
  budgets_free(&run.budgets);
  return code;
}
