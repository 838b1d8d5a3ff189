#include "analyzers/compare/diff.h"

#include "analyzers/compare/diff_sentence.h"

static const Column COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},          {"kind", COLUMN_TEXT, MINOR},
    {"status", COLUMN_TEXT, SHOWN},        {"calls_before", COLUMN_COUNT, MINOR},
    {"calls_after", COLUMN_COUNT, MINOR},  {"before_us", COLUMN_TIME, SHOWN},
    {"after_us", COLUMN_TIME, SHOWN},      {"delta_us", COLUMN_TIME, SHOWN},
    {"delta_pct", COLUMN_PERCENT, SHOWN},  {"from_calls_us", COLUMN_TIME, MINOR},
    {"from_speed_us", COLUMN_TIME, MINOR}, {"low_us", COLUMN_TIME, EXTRA},
    {"high_us", COLUMN_TIME, EXTRA},       {"abs_delta_us", COLUMN_TIME, EXTRA},
};

enum { SIZE = DIFF_HIGH + 1 }; // the absolute change, to sort by

// These come after the dimensions' columns.
enum { STEP_TYPE_COLUMN, QUIET_DELTA, IS_CLEAR, LAST_COLUMN_COUNT };
static const Column LAST_COLUMNS[LAST_COLUMN_COUNT] = {{"step_type", COLUMN_TEXT, EXTRA},
                                                       {"quiet_delta_us", COLUMN_TIME, EXTRA},
                                                       {"signal", COLUMN_TEXT, EXTRA}};

typedef struct {
  Comparison comparison;
  double critical_t; // NaN without intervals
  double carry[2];   // what rounding has left over, so that rows add up to the nanosecond
  double *values[2]; // by run
  Table *table;
  size_t last_columns[LAST_COLUMN_COUNT];
} Differ;

static bool choose_metric(const Comparison *comparison, Metric *metric, Error *error) {
  const RunSet *before = comparison->sides.before, *after = comparison->sides.after;
  const Join *join = comparison->join;
  const View *view = comparison->rules.view;
  unsigned shared = join->metrics[BEFORE] & join->metrics[AFTER];
  const Metric PREFERRED[] = {METRIC_WALL, METRIC_SELF_DEVICE, METRIC_SELF_CPU, METRIC_DEVICE_TOTAL,
                              METRIC_CPU_TOTAL};
  if (!join->is_present[BEFORE] || !join->is_present[AFTER])
    return fail(error, "the %s side cannot be split by %s; use its traces",
                join->is_present[BEFORE] ? "second" : "first", view->word);
  if (view_is_of_kernels(view) && (!before->circumstances.has_device || !after->circumstances.has_device))
    return fail(error, "the %s side has no device events, so there are no kernels to compare",
                before->circumstances.has_device ? "second" : "first");
  for (size_t i = 0; i < COUNT_OF(PREFERRED) && *metric == METRIC_COUNT; i++)
    *metric = shared >> PREFERRED[i] & 1 ? PREFERRED[i] : METRIC_COUNT;
  if (*metric == METRIC_COUNT)
    return fail(error, "the two sides have no figure in common");
  return shared >> *metric & 1 ||
         fail(error, "the %s side does not record the metric %s; choose another --metric",
              join->metrics[BEFORE] >> *metric & 1 ? "second" : "first", METRIC_NAMES[*metric]);
}

static void add_columns(Table *table, const View *view, Metric metric) {
  Buffer name = {0};
  for (size_t i = 0; i < COUNT_OF(COLUMNS); i++, name.count = 0) {
    Column column = COLUMNS[i];
    if (metric == METRIC_MEMORY && column.type == COLUMN_TIME) {
      buffer_printf(&name, "%.*s_bytes", (int)(strlen(column.name) - strlen("_us")), column.name);
      column = (Column){buffer_text(&name), COLUMN_INTEGER, column.visibility};
    }
    table_add_columns(table, &column, 1);
  }
  for (size_t i = 0; i < view->by.count; i++)
    if (view->by.items[i] != BY_SHAPE) // the name has that
      table_add_columns(table, &DIMENSIONS[view->by.items[i]].column, 1);
  for (size_t i = 0; i < LAST_COLUMN_COUNT; i++)
    if (table_find_column(table, slice_of(LAST_COLUMNS[i].name)) == SIZE_MAX)
      table_add_columns(table, &LAST_COLUMNS[i], 1);
  table->weight = table->columns.items[SIZE].name;
  vec_free(&name);
}

static int64_t round_with_carry(double value, double *carry) {
  if (!isfinite(value) || value == floor(value))
    return fixed_point(value, 1);
  double rounded = fmin(fmax(round(value + *carry), floor(value)), ceil(value));
  *carry += value - rounded;
  return fixed_point(rounded, 1);
}

static void split_change(Cell *row, const double figures[2], const double calls[2]) {
  int64_t delta = row[DIFF_DELTA].number;
  bool is_all_calls = (calls[0] == 0) != (calls[1] == 0);
  row[DIFF_FROM_CALLS].number = is_all_calls ? delta
                                : calls[0] == 0
                                    ? 0
                                    : fixed_point((calls[1] - calls[0]) * figures[0] / calls[0], 1);
  if (row[DIFF_FROM_CALLS].number != BLANK) {
    row[DIFF_FROM_SPEED].number = delta;
    add_to(&row[DIFF_FROM_SPEED].number, -row[DIFF_FROM_CALLS].number);
  }
}

static void add_interval(Differ *differ, const Pair *pair, Cell *row) {
  const Comparison *comparison = &differ->comparison;
  for (int side = 0; side < 2; side++)
    series_by_run(&pair->sides[side], comparison->rules.metric, differ->values[side]);
  Difference change = difference_of_means(differ->values[BEFORE], comparison->sides.before->runs.count,
                                          differ->values[AFTER], comparison->sides.after->runs.count, 0);
  const Growth *quiet = row_quiet_growth(comparison, pair);
  row[differ->last_columns[QUIET_DELTA]].number = quiet ? fixed_point(growth_amount(*quiet), 1) : BLANK;
  if (comparison->rules.metric != METRIC_MEMORY)
    row[differ->last_columns[IS_CLEAR]].text = row_has_changed(comparison, pair) ? "change" : "noise";
  row[DIFF_LOW].number = fixed_point(change.difference - differ->critical_t * change.error, 1);
  row[DIFF_HIGH].number = fixed_point(change.difference + differ->critical_t * change.error, 1);
}

static const char *kind_of(const View *view, Kind kind) {
  if (kind < KIND_COUNT)
    return KIND_NAMES[kind];
  return view->drops_names || view->grouping.nesting == BY_MODULE ||
                 view->grouping.nesting == BY_MODULE_CLASS || view->grouping.nesting == BY_OP
             ? view->word
             : "frame";
}

// A printed table has no row for some of what a trace has, even if it is not cut.
static double figure_of(const Join *join, const Pair *pair, size_t side, Metric metric) {
  const Series *series = &pair->sides[side];
  bool is_unknown = !series->is_listed && series->side->source == FROM_TABLES && pair->key.kind == KIND_OTHER;
  return is_unknown || !(join->metrics[side] & METRIC_BIT(metric)) ? NAN : series_mean(series, metric);
}

static void add_key(const Differ *differ, const Pair *pair, Cell *row) {
  const View *view = differ->comparison.rules.view;
  row[DIFF_NAME] = table_text(differ->table, pair->key.name);
  row[DIFF_KIND].text = kind_of(view, pair->key.kind);
  row[differ->last_columns[STEP_TYPE_COLUMN]].text =
      STEP_TYPE_NAMES[differ->comparison.sides.after->summary->step_type];
  for (size_t i = 0, column = COUNT_OF(COLUMNS); i < view->by.count; i++)
    if (view->by.items[i] != BY_SHAPE)
      row[column++] = table_text(differ->table, pair->key.values[view->by.items[i]]);
}

static void add_pair(Differ *differ, const Pair *pair) {
  double figures[2], calls[2];
  for (size_t i = 0; i < 2; i++) {
    figures[i] = figure_of(differ->comparison.join, pair, i, differ->comparison.rules.metric);
    calls[i] = figure_of(differ->comparison.join, pair, i, METRIC_CALLS);
  }
  if (!(fabs(figures[0]) > 0) && !(fabs(figures[1]) > 0))
    return;
  Cell *row = table_add_row(differ->table);
  add_key(differ, pair, row);
  for (int i = 0; i < 2; i++) {
    row[DIFF_CALLS_BEFORE + i].number = fixed_point(calls[i], COUNT_UNIT);
    row[DIFF_BEFORE + i].number = round_with_carry(figures[i], &differ->carry[i]);
  }
  if (row[DIFF_BEFORE].number == BLANK || row[DIFF_AFTER].number == BLANK)
    return;
  row[DIFF_DELTA].number = row[DIFF_AFTER].number;
  add_to(&row[DIFF_DELTA].number, -row[DIFF_BEFORE].number);
  row[SIZE].number = llabs(row[DIFF_DELTA].number);
  row[DIFF_DELTA_PCT].number = percent_of(row[DIFF_DELTA].number, llabs(row[DIFF_BEFORE].number));
  bool is_same = fabs(figures[1] - figures[0]) <= 0.5 && !(fabs(calls[1] - calls[0]) > 0.5 / COUNT_UNIT);
  row[DIFF_STATUS].text = !pair->sides[BEFORE].is_listed  ? "added"
                          : !pair->sides[AFTER].is_listed ? "removed"
                          : is_same                       ? "same"
                                                          : "changed";
  split_change(row, figures, calls);
  if (!isnan(differ->critical_t))
    add_interval(differ, pair, row);
}

static void add_up_totals(Comparison *comparison) {
  const RunSet *sides[] = {comparison->sides.before, comparison->sides.after};
  for (size_t i = 0; i < 2; i++) {
    vec_each (pair, &comparison->join->pairs) {
      double figure = figure_of(comparison->join, pair, i, comparison->rules.metric);
      comparison->totals[i] += isnan(figure) ? 0 : figure;
    }
    if (dimensions_contain(&comparison->rules.view->by, BY_RANK))
      comparison->totals[i] /= (double)max_i64(sides[i]->ranks, 1);
  }
}

static void show_column(Table *table, size_t column) {
  if (!table_column_is_blank(table, column) && table->columns.items[column].visibility == EXTRA)
    table->columns.items[column].visibility = MINOR;
}

static void add_rows(Differ *differ, Report *report) {
  Comparison *comparison = &differ->comparison;
  const RunSet *before = comparison->sides.before, *after = comparison->sides.after;
  Table *table = differ->table;
  Noise noise = {0};
  comparison->noise = &noise;
  if (has_runs_to_compare(comparison)) {
    differ->critical_t = t_critical(0.025, (double)(before->runs.count + after->runs.count) - 2);
    noise_init(&noise, comparison->sides);
  }
  if (table->columns.count == 0)
    add_columns(table, comparison->rules.view, comparison->rules.metric);
  for (size_t i = 0; i < LAST_COLUMN_COUNT; i++)
    differ->last_columns[i] = table_find_column(table, slice_of(LAST_COLUMNS[i].name));
  add_up_totals(comparison);
  vec_each (pair, &comparison->join->pairs)
    add_pair(differ, pair);
  describe_comparison(comparison, &report->headline);
  const size_t OPTIONAL[] = {DIFF_LOW, DIFF_HIGH, differ->last_columns[QUIET_DELTA],
                             differ->last_columns[IS_CLEAR]};
  for (size_t i = 0; i < COUNT_OF(OPTIONAL); i++)
    show_column(table, OPTIONAL[i]);
  if (comparison->sides.type)
    table->columns.items[differ->last_columns[STEP_TYPE_COLUMN]].visibility = SHOWN;
  if (before->is_cut || after->is_cut)
    notes_add(&report->notes, "a row that a cut table lacks is unknown there, so its change is blank");
  comparison->noise = NULL;
  noise_free(&noise);
}

// The first type settles the metric for the others.
static bool diff_type(Matchup sides, DiffRules *rules, Report *report, Error *error) {
  Join join;
  join_sides(&join, rules->view, sides.before, sides.after);
  Differ differ = {
      .comparison = {sides, *rules, &join, .noise = NULL},
      .critical_t = NAN,
      .values = {NEW_ARRAY(double, sides.before->runs.count), NEW_ARRAY(double, sides.after->runs.count)},
      .table = &report->sections[0].table};
  bool succeeded = choose_metric(&differ.comparison, &rules->metric, error);
  differ.comparison.rules = *rules;
  if (succeeded)
    add_rows(&differ, report);
  join_free(&join);
  free(differ.values[BEFORE]);
  free(differ.values[AFTER]);
  return succeeded;
}

bool diff_sides(RunSets *before, RunSets *after, DiffRules rules, Report *report, Error *error) {
  Matchups matchups;
  if (!match_sides(before, after, &matchups, &report->notes, error))
    return false;
  Table *table = report_add_section(report, "rows", NULL, NULL, 0);
  if (rules.only_main_type && matchups.count > 1)
    notes_add(&report->notes, "these are the %s steps, which took the most time; --step-type picks others",
              matchups.items[0].type);
  for (size_t i = 0; i < (rules.only_main_type ? 1 : matchups.count); i++)
    if (!diff_type(matchups.items[i], &rules, report, error))
      return false;
  if (matchups.lost_type)
    buffer_printf(&report->headline, " There are no %s steps any more.", matchups.lost_type);
  table_sort(table, (SortKey[]){{SIZE, true}, {DIFF_AFTER, true}, {DIFF_BEFORE, true}}, 3);
  Buffer sentences = report->headline;
  report->headline = (Buffer){0};
  buffer_add_slice(&report->headline, slice_trim(buffer_slice(&sentences)));
  buffer_text(&report->headline);
  vec_free(&sentences);
  report->baseline_runs = run_sets_count_runs(before);
  report->candidate_runs = run_sets_count_runs(after);
  return true;
}
