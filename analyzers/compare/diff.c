#include "analyzers/compare/diff.h"

#include "analyzers/compare/join.h"
#include "analyzers/compare/statistics.h"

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

typedef struct {
  RunSet *sides[2];
  const View *view;
  const Join *join;
  Metric metric;
  double critical_t; // NaN without intervals
  double carry[2];   // what rounding has left over, so that rows add up to the nanosecond
  double totals[2];
  double *values[2]; // by run
  Table *table;
} Differ;

static bool choose_metric(const Differ *differ, Metric *metric, Error *error) {
  const RunSet *before = differ->sides[BEFORE], *after = differ->sides[AFTER];
  const Join *join = differ->join;
  unsigned shared = join->metrics[BEFORE] & join->metrics[AFTER];
  const Metric PREFERRED[] = {METRIC_WALL, METRIC_SELF_DEVICE, METRIC_SELF_CPU, METRIC_DEVICE_TOTAL,
                              METRIC_CPU_TOTAL};
  if (!join->is_present[BEFORE] || !join->is_present[AFTER])
    return fail(error, "the %s side cannot be split by %s; use its traces",
                join->is_present[BEFORE] ? "second" : "first", differ->view->word);
  if (view_is_of_kernels(differ->view) &&
      (!before->circumstances.has_device || !after->circumstances.has_device))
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

static void add_columns(Table *table, const View *view, Metric metric, bool has_intervals) {
  Buffer name = {0};
  for (size_t i = 0; i < COUNT_OF(COLUMNS); i++, name.count = 0) {
    Column column = COLUMNS[i];
    if (metric == METRIC_MEMORY && column.type == COLUMN_TIME) {
      buffer_printf(&name, "%.*s_bytes", (int)(strlen(column.name) - strlen("_us")), column.name);
      column = (Column){buffer_text(&name), COLUMN_INTEGER, column.visibility};
    }
    column.visibility = has_intervals && (i == DIFF_LOW || i == DIFF_HIGH) ? MINOR : column.visibility;
    table_add_columns(table, &column, 1);
  }
  for (size_t i = 0; i < view->by.count; i++)
    if (view->by.items[i] != BY_SHAPE) // the name has that
      table_add_columns(table, &DIMENSIONS[view->by.items[i]].column, 1);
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
  for (int side = 0; side < 2; side++)
    series_by_run(&pair->sides[side], differ->metric, differ->values[side]);
  Difference change = difference_of_means(differ->values[0], differ->sides[0]->runs.count, differ->values[1],
                                          differ->sides[1]->runs.count, 0);
  row[DIFF_LOW].number = fixed_point(change.difference - differ->critical_t * change.error, 1);
  row[DIFF_HIGH].number = fixed_point(change.difference + differ->critical_t * change.error, 1);
}

static const char *kind_of(const View *view, Kind kind) {
  if (kind < KIND_COUNT)
    return KIND_NAMES[kind];
  return view->drops_names || view->grouping.nesting == BY_MODULE || view->grouping.nesting == BY_OP
             ? view->word
             : "frame";
}

static void add_pair(Differ *differ, const Pair *pair) {
  double figures[2], calls[2];
  for (int i = 0; i < 2; i++) {
    const Series *series = &pair->sides[i];
    // A printed table has no row for some of what a trace has, even if it is not cut.
    bool is_unknown =
        !series->is_listed && series->side->source == FROM_TABLES && pair->key.kind == KIND_OTHER;
    figures[i] = is_unknown ? NAN : series_mean(series, differ->metric);
    calls[i] = is_unknown || !(differ->join->metrics[i] & METRIC_BIT(METRIC_CALLS))
                   ? NAN
                   : series_mean(series, METRIC_CALLS);
    differ->totals[i] += isnan(figures[i]) ? 0 : figures[i];
  }
  if (!(fabs(figures[0]) > 0) && !(fabs(figures[1]) > 0))
    return;
  Cell *row = table_add_row(differ->table);
  row[DIFF_NAME] = table_text(differ->table, pair->key.name);
  row[DIFF_KIND].text = kind_of(differ->view, pair->key.kind);
  const Dimensions *by = &differ->view->by;
  for (size_t i = 0, column = COUNT_OF(COLUMNS); i < by->count; i++)
    if (by->items[i] != BY_SHAPE)
      row[column++] = table_text(differ->table, pair->key.values[by->items[i]]);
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

static void add_amount(Buffer *out, Metric metric, double amount) {
  (metric == METRIC_MEMORY ? add_byte_count : add_duration)(out, amount);
}

// Names the rows that went the way of the whole, until they explain most of it.
static void add_main_rows(Buffer *out, const Differ *differ, double change) {
  enum { MOST_NAMED = 3 };
  double explained = 0;
  int named = 0;
  for (size_t i = 0; i < differ->table->row_count && named < MOST_NAMED && explained < 0.9 * fabs(change);
       i++) {
    const Cell *row = table_row(differ->table, i);
    double delta = (double)or_zero(row[DIFF_DELTA].number);
    if (delta * change <= 0)
      continue;
    buffer_add(out, named++ ? ", " : ", led by ");
    add_brief_name(out, row[DIFF_NAME].text);
    buffer_add(out, delta > 0 ? " (+" : " (");
    add_amount(out, differ->metric, delta);
    buffer_add(out, ")");
    explained += fabs(delta);
  }
}

static void write_headline(Buffer *out, const Differ *differ) {
  Metric metric = differ->metric;
  bool has_steps = differ->sides[0]->circumstances.marks_steps,
       is_cpu = metric == METRIC_SELF_CPU || metric == METRIC_CPU_TOTAL;
  double totals[2];
  for (int i = 0; i < 2; i++)
    totals[i] = metric == METRIC_MEMORY || metric == METRIC_WALL
                    ? differ->totals[i]
                    : run_set_mean(differ->sides[i], is_cpu ? RUN_SELF_CPU : RUN_SELF_DEVICE);
  if (isnan(totals[0] + totals[1])) {
    buffer_add(out, "The tables give no totals, so only their rows are compared.");
    return;
  }
  double change = totals[1] - totals[0], ratio = change < 0 ? totals[0] / totals[1] : totals[1] / totals[0];
  bool has_moved = fabs(change) >= (metric == METRIC_MEMORY ? 0.5 : 50); // enough to show when rounded
  buffer_printf(out, "%s %s ",
                metric == METRIC_WALL     ? "Wall time"
                : metric == METRIC_MEMORY ? "Memory kept"
                : is_cpu                  ? "CPU time"
                                          : "Device time",
                !has_moved   ? "stayed at"
                : change < 0 ? "fell from"
                             : "rose from");
  if (has_moved) {
    add_amount(out, metric, totals[0]);
    buffer_add(out, " to ");
  }
  add_amount(out, metric, totals[1]);
  buffer_add(out, has_steps ? " a step" : "");
  if (metric != METRIC_MEMORY && has_moved && isfinite(ratio) && ratio >= 1.1)
    buffer_printf(out, " (%.2fx %s)", ratio, change < 0 ? "faster" : "slower");
  else if (has_moved && totals[0] > 0)
    buffer_printf(out, " (%+.2f%%)", 100 * change / totals[0]);
  if (has_moved)
    add_main_rows(out, differ, change);
  buffer_add(out, ".");
}

static void add_rows(Differ *differ, Report *report) {
  const RunSet *before = differ->sides[BEFORE], *after = differ->sides[AFTER];
  // A baseline keeps only wall time for each run.
  bool has_intervals =
      before->runs.count > 1 && after->runs.count > 1 &&
      (differ->metric == METRIC_WALL || (before->source == FROM_TRACES && after->source == FROM_TRACES));
  differ->critical_t =
      has_intervals ? t_critical(0.025, (double)(before->runs.count + after->runs.count) - 2) : NAN;
  differ->table = report_add_section(report, "rows", NULL, NULL, 0);
  add_columns(differ->table, differ->view, differ->metric, has_intervals);
  vec_each (pair, &differ->join->pairs)
    add_pair(differ, pair);
  table_sort(differ->table, (SortKey[]){{SIZE, true}, {DIFF_AFTER, true}, {DIFF_BEFORE, true}}, 3);
  differ->table->weight = differ->table->columns.items[SIZE].name;
  write_headline(&report->headline, differ);
  report->baseline_runs = before->runs.count;
  report->candidate_runs = after->runs.count;
  if (before->is_cut || after->is_cut)
    notes_add(&report->notes, "a row that a cut table lacks is unknown there, so its change is blank");
}

bool diff_sides(RunSet *before, RunSet *after, const View *view, Metric metric, Report *report,
                Error *error) {
  if (!agree_on_steps(before, after, &report->notes, error))
    return false;
  Join join;
  join_sides(&join, view, before, after);
  Differ differ = {.sides = {before, after},
                   .view = view,
                   .join = &join,
                   .metric = metric,
                   .values = {NEW_ARRAY(double, before->runs.count), NEW_ARRAY(double, after->runs.count)}};
  bool succeeded = choose_metric(&differ, &differ.metric, error);
  if (succeeded)
    add_rows(&differ, report);
  join_free(&join);
  free(differ.values[BEFORE]);
  free(differ.values[AFTER]);
  return succeeded;
}
