#include "analyzers/compare/budget_checks.h"

#include "analyzers/step_figures.h"
#include "analyzers/tally.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"

bool budget_check_init(BudgetCheck *check, const Budget *budget, Error *error) {
  Table known = {0};
  for (int i = 0; i < (budget->name ? FIGURE_COUNT : STEP_FIGURE_COUNT); i++)
    if (!budget->name || figure_adds_up((Figure)i))
      table_add_columns(&known, budget->name ? &FIGURE_COLUMNS[i] : &STEP_COLUMNS[i], 1);
  size_t position;
  bool is_known = table_require_column(&known, slice_of(budget->column), &position, error);
  if (is_known) {
    const Column *column = &known.columns.items[position],
                 *all = budget->name ? FIGURE_COLUMNS : STEP_COLUMNS;
    *check = (BudgetCheck){.budget = budget, .type = column->type, .worst = BLANK};
    while (strcmp(all[check->figure].name, column->name) != 0)
      check->figure++;
  }
  table_free(&known);
  return is_known;
}

static void note_value(BudgetCheck *check, int64_t value) {
  if (value != BLANK && (check->worst == BLANK || (value > check->worst) == check->budget->is_upper))
    check->worst = value;
}

// A step in which the name does not occur has 0 of it.
static void check_rows(BudgetCheck *check, const Timings *timings, size_t step_count, bool has_steps) {
  Pool steps = {0};
  Vec(int64_t) sums = {0};
  vec_each (row, &timings->rows) {
    const char *step = row->key->keys[KEY_STEP];
    if (strcmp(row->key->name, check->budget->name) != 0)
      continue;
    check->name_is_found = true;
    if (row->figures[check->figure] == BLANK || (has_steps && !step))
      continue;
    uint32_t id = pool_intern(&steps, &step, sizeof step);
    vec_extend(&sums, id + 1, 0);
    // A compiled op shares its name, calls and device time with its kernel.
    sums.items[id] = sums.items[id] && check->figure == FIGURE_WALL
                         ? sums.items[id] + row->figures[FIGURE_WALL]
                     : sums.items[id] ? max_i64(sums.items[id], row->figures[check->figure])
                                      : row->figures[check->figure];
  }
  vec_each (sum, &sums)
    note_value(check, *sum);
  if (sums.count < step_count && (sums.count > 0 || !check->name_is_found || check->worst != BLANK))
    note_value(check, 0);
  pool_free(&steps);
  vec_free(&sums);
}

void budget_checks_add_trace(BudgetChecks *checks, Timeline *timeline) {
  const Selection *selection = timeline_selection(timeline);
  Timings timings = {.keys = {{KEY_STEP}, 1}};
  StepFigures *figures = NULL;
  TallyOptions options = {0};
  vec_each (check, checks)
    options.wall |= check->budget->name && check->figure == FIGURE_WALL;
  vec_each (check, checks) {
    if (check->budget->name) {
      if (timings.sources == 0)
        tally_trace(&timings, timeline, &options, &(Error){""}); // splitting by step cannot fail
      check_rows(check, &timings, selection->step_count, timeline_steps(timeline)->are_marked);
      continue;
    }
    figures = figures ? figures : step_figures(timeline);
    for (size_t step = 0; step < timeline_steps(timeline)->list.count; step++)
      if (is_selected(selection->steps, step))
        note_value(check, figures[step].value[check->figure]);
  }
  free(figures);
  timings_free(&timings);
}

void budget_checks_add_summary(BudgetChecks *checks, const Timings *summary, int64_t steps) {
  vec_each (check, checks) {
    Timings by_name = {.keys = {{KEY_TABLE}, 1}};
    timings_merge(&by_name, summary, NULL);
    vec_each (row, &by_name.rows) {
      if (compare_text(row->key->name, check->budget->name) == 0) {
        check->name_is_found = true;
        note_value(check, scaled(row->figures[check->figure], 1, steps));
      }
    }
    timings_free(&by_name);
  }
}

bool budget_checks_judge(const BudgetChecks *checks, Report *report, Verdict *verdict, Error *error) {
  Table *table = &report->sections[0].table;
  size_t broken = 0;
  vec_each (check, checks) {
    const Budget *budget = check->budget;
    if (budget->name && !check->name_is_found)
      return fail(error,
                  "the budget '%s' names nothing in the candidate's steps; tracecsv timings lists the names",
                  budget->text);
    if (check->worst == BLANK)
      return fail(error, "the budget '%s' bounds a figure that the candidate does not record", budget->text);
    bool holds = check->worst == check->bound ? budget->allows_equal
                                              : (check->worst < check->bound) == budget->is_upper;
    Cell *row = table_add_row(table);
    row[CHECK_METRIC].text = "budget";
    row[CHECK_NAME] = table_text(table, budget->text);
    row[CHECK_AFTER].number =
        check->type == COLUMN_INTEGER ? scaled(check->worst, COUNT_UNIT, 1) : check->worst;
    row[CHECK_UNIT].text = check->type == COLUMN_TIME              ? "us"
                           : contains_any(budget->column, "bytes") ? "bytes"
                                                                   : NULL;
    row[CHECK_VERDICT].text = VERDICT_NAMES[holds ? VERDICT_PASS : VERDICT_REGRESSED];
    if (!holds && broken++ == 0)
      buffer_printf(&report->headline, " The budget %s is broken: the worst step has %.15g.", budget->text,
                    (double)row[CHECK_AFTER].number / COUNT_UNIT);
  }
  if (broken > 1)
    buffer_printf(&report->headline, " So %s %zu more.", broken == 2 ? "is" : "are", broken - 1);
  else if (broken == 0 && checks->count > 0)
    buffer_printf(&report->headline, checks->count == 1 ? " The budget holds." : " All %zu budgets hold.",
                  checks->count);
  *verdict = broken ? VERDICT_REGRESSED : *verdict;
  return true;
}
