#include "analyzers/compare/budget_checks.h"

#include <ctype.h>

bool budget_check_init(BudgetCheck *check, const Budget *budget, Error *error) {
  Table known = {0};
  for (int i = 0; i < (budget->name ? TIMINGS_FIGURE_COUNT : STEP_COLUMN_COUNT); i++)
    if (budget->name ? figure_adds_up((Figure)i) : step_column_is_figure((StepColumn)i))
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

// Such as calls<=0 or calls<1.
static bool is_ban(const BudgetCheck *check) {
  const Budget *budget = check->budget;
  return budget->name && check->figure == FIGURE_CALLS && budget->is_upper &&
         (budget->allows_equal ? check->bound == 0 : check->bound > 0 && check->bound <= COUNT_UNIT);
}

void budget_checks_plan(BudgetChecks *checks, Plan *plan) {
  Grouping grouping = {ROWS_OF_EVENTS,
                       {{BY_STEP, BY_FILE}, 2},
                       .details = WITH_MEMORY | WITH_AWAITED_BACKWARD,
                       .only_names = &checks->names};
  vec_each (check, &checks->list) {
    if (!check->budget->name)
      continue;
    if (is_ban(check) && plan->grouping_count == 0) // for the names that it may have meant
      plan_add(plan, (Grouping){.meaning = ROWS_OF_EVENTS});
    pool_intern_text(&checks->names, check->budget->name);
    grouping.details |= check->figure == FIGURE_WALL ? WITH_WALL : 0;
  }
  if (pool_count(&checks->names) > 0)
    plan_add(plan, grouping);
}

// Adds up the rows with the budget's name, by the values of `apart` and the file.
static void check_rows(BudgetCheck *check, const RunSet *side, const Breakdown *rows, Dimension apart) {
  bool is_table = apart == BY_TABLE;
  Pool groups = {0};
  Vec(int64_t) sums = {0};
  for (size_t i = 0; i < rows->rows.count; i++) {
    RowKey key = breakdown_key(rows, i);
    int64_t figure = rows->rows.items[i].figures[check->figure];
    if (strcmp(key.name, check->budget->name) != 0)
      continue;
    check->name_is_found = true;
    if (figure == BLANK || (!is_table && side->circumstances.marks_steps && !key.values[BY_STEP]))
      continue;
    const char *group[] = {key.values[apart], is_table ? KIND_NAMES[key.kind] : key.values[BY_FILE]};
    uint32_t id = pool_intern(&groups, group, sizeof group);
    vec_extend(&sums, id + 1, 0);
    // A compiled op shares its name, calls and device time with its kernel.
    int64_t *sum = &sums.items[id];
    *sum = is_table || check->figure == FIGURE_WALL || *sum == 0 ? *sum + figure : max_i64(*sum, figure);
  }
  // A table has no single steps, so the mean over its steps stands in.
  vec_each (sum, &sums)
    note_value(check, is_table ? scaled(*sum, 1, side->runs.items[0].step_count) : *sum);
  check->is_lacking_in_a_step |= (int64_t)sums.count < summary_step_count(side->summary);
  pool_free(&groups);
  vec_free(&sums);
}

static void find_worst(BudgetCheck *check, const RunSet *side) {
  const Table *steps = &side->summary->records[RECORDS_OF_STEPS];
  for (size_t i = 0; i < steps->row_count && !check->budget->name; i++)
    note_value(check, table_row(steps, i)[check->figure].number);
  vec_each (rows, &side->summary->breakdowns)
    if (check->budget->name && (side->source == FROM_TABLES || rows->grouping.only_names))
      check_rows(check, side, rows, side->source == FROM_TABLES ? BY_TABLE : BY_STEP);
}

// Letters added, dropped or changed, in any case, up to `limit`. A missing "aten::" is one slip.
static size_t count_slips(const char *typed, const char *name, size_t limit) {
  if (starts_with(name, "aten::") && strcasecmp(typed, name + strlen("aten::")) == 0)
    return min_size(1, limit);
  for (; *typed && tolower((unsigned char)*typed) == tolower((unsigned char)*name); typed++)
    name++;
  if (!*typed || !*name)
    return min_size(strlen(typed) + strlen(name), limit);
  if (limit <= 1)
    return limit;
  return 1 +
         min_size(count_slips(typed + 1, name + 1, limit - 1),
                  min_size(count_slips(typed + 1, name, limit - 1), count_slips(typed, name + 1, limit - 1)));
}

// Of the names that a slip of the hand could have made into this one. NULL if there is none.
static const char *closest_name(const RunSets *candidate, const char *name) {
  enum { MOST_SLIPS = 2 };
  const char *closest = NULL;
  size_t fewest = MOST_SLIPS + 1;
  for (const RunSet *side = candidate->of_type; side < candidate->of_type + STEP_TYPE_COUNT; side++) {
    const Breakdown *rows = side->runs.count > 0 ? side->summary->breakdowns.items : NULL;
    for (size_t i = 0; rows && i < rows->rows.count; i++) {
      const char *other = breakdown_key(rows, i).name;
      size_t slips = count_slips(name, other, fewest);
      closest = slips < fewest ? other : closest;
      fewest = min_size(slips, fewest);
    }
  }
  return closest;
}

static bool measure(BudgetCheck *check, const RunSets *candidate, Notes *notes, Error *error) {
  const Budget *budget = check->budget;
  bool is_cut = false;
  for (const RunSet *side = candidate->of_type; side < candidate->of_type + STEP_TYPE_COUNT; side++) {
    is_cut |= side->is_cut;
    if (side->runs.count > 0)
      find_worst(check, side);
  }
  if (budget->name && !check->name_is_found) {
    if (!is_ban(check) || is_cut)
      return fail(error,
                  "the budget '%s' names nothing in the candidate's %s; tracecsv timings lists the names",
                  budget->text, is_cut ? "shortened table" : "steps");
    const char *meant = closest_name(candidate, budget->name);
    if (meant)
      notes_add(notes, "nothing is named %s, so its ban holds; the closest name is %s", budget->name, meant);
  }
  // A step in which the name does not occur has 0 of it.
  if (is_ban(check) || (check->is_lacking_in_a_step && check->worst != BLANK))
    note_value(check, 0);
  return check->worst != BLANK ||
         fail(error, "the budget '%s' bounds a figure that the candidate does not record", budget->text);
}

bool budget_checks_judge(BudgetChecks *checks, const RunSets *candidate, Report *report, Verdict *verdict,
                         Error *error) {
  Table *table = &report->sections[0].table;
  size_t broken = 0;
  vec_each (check, &checks->list) {
    const Budget *budget = check->budget;
    if (!measure(check, candidate, &report->notes, error))
      return false;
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
  else if (broken == 0 && checks->list.count > 0)
    buffer_printf(&report->headline,
                  checks->list.count == 1 ? " The budget holds." : " All %zu budgets hold.",
                  checks->list.count);
  *verdict = broken ? VERDICT_REGRESSED : *verdict;
  return true;
}

void budget_checks_free(BudgetChecks *checks) {
  vec_free(&checks->list);
  pool_free(&checks->names);
}
