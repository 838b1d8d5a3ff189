#include "analyzers/compare/causes.h"

#include "analyzers/compare/growth.h"

enum { NAME, ANNOTATION, MODULE, DELTA, TIME_BEFORE, TIME_AFTER, CALLS_BEFORE, CALLS_AFTER };
enum { WHAT, COUNT_BEFORE, COUNT_AFTER, COUNT_CHANGE };
enum { MOST_CAUSES = 10, MOST_CALL_CHANGES = 15 };

static const Column CAUSE_COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},          {"annotation", COLUMN_TEXT, SHOWN},
    {"module", COLUMN_TEXT, SHOWN},        {"delta_us", COLUMN_TIME, SHOWN},
    {"before_us", COLUMN_TIME, SHOWN},     {"after_us", COLUMN_TIME, SHOWN},
    {"calls_before", COLUMN_COUNT, MINOR}, {"calls_after", COLUMN_COUNT, MINOR},
};

static const Column CHANGE_COLUMNS[] = {{"name", COLUMN_TEXT, SHOWN},
                                        {"before", COLUMN_COUNT, SHOWN},
                                        {"after", COLUMN_COUNT, SHOWN},
                                        {"change", COLUMN_COUNT, SHOWN}};

static const double LEAST_SHARE = 0.002, LIKELY = 0.05;

static void list_causes(RunSet *before, RunSet *after, Table *table) {
  bool has_wall = before->source != FROM_TABLES && after->source != FROM_TABLES;
  View view = view_by_place();
  Join join;
  join_sides(&join, &view, before, after);
  bool on_device = join.metrics[BEFORE] & join.metrics[AFTER] & METRIC_BIT(METRIC_SELF_DEVICE);
  Metric metric = has_wall ? METRIC_WALL : on_device ? METRIC_SELF_DEVICE : METRIC_SELF_CPU;
  double whole = run_set_mean(before, has_wall ? RUN_WALL : on_device ? RUN_SELF_DEVICE : RUN_SELF_CPU);
  vec_each (pair, &join.pairs) {
    if (!(pair_change(pair, metric) >= LEAST_SHARE * whole))
      continue;
    Growth growth = growth_of_row(pair, metric, whole);
    if (growth.p_value > LIKELY) // with one run a side there is no p value, and the row stays
      continue;
    Cell *row = table_add_row(table);
    row[NAME] = table_text(table, pair->key.name);
    row[ANNOTATION] = table_text(table, compare_text(pair->key.values[BY_ANNOTATION], "(none)")
                                            ? pair->key.values[BY_ANNOTATION]
                                            : NULL);
    row[MODULE] = table_text(
        table, compare_text(pair->key.values[BY_MODULE], "(none)") ? pair->key.values[BY_MODULE] : NULL);
    row[TIME_BEFORE].number = fixed_point(growth.before, 1);
    row[TIME_AFTER].number = fixed_point(growth.after, 1);
    row[DELTA].number = fixed_point(growth.after - growth.before, 1);
    row[CALLS_BEFORE].number = fixed_point(series_mean(&pair->sides[BEFORE], METRIC_CALLS), COUNT_UNIT);
    row[CALLS_AFTER].number = fixed_point(series_mean(&pair->sides[AFTER], METRIC_CALLS), COUNT_UNIT);
  }
  join_free(&join);
  table_sort(table, &(SortKey){DELTA, true}, 1);
  table_truncate(table, MOST_CAUSES);
}

typedef struct {
  const char *name;
  double before, after;
} Change;

static bool has_changed(Change change) {
  return fabs(change.after - change.before) >= LEAST_CHANGE_IN_CALLS;
}

static void add_change(Table *table, const char *prefix, Change change) {
  Buffer name = {0};
  buffer_printf(&name, "%s%s", prefix, change.name);
  Cell *row = table_add_row(table);
  row[WHAT] = table_text(table, buffer_text(&name));
  row[COUNT_BEFORE].number = fixed_point(change.before, COUNT_UNIT);
  row[COUNT_AFTER].number = fixed_point(change.after, COUNT_UNIT);
  row[COUNT_CHANGE].number = fixed_point(change.after - change.before, COUNT_UNIT);
  vec_free(&name);
}

static int compare_changes(const void *a, const void *b) {
  const Change *x = a, *y = b;
  int order =
      compare_i64(fixed_point(fabs(y->after - y->before), 100), fixed_point(fabs(x->after - x->before), 100));
  return order ? order : strcmp(x->name, y->name);
}

static void list_changes(RunSet *before, RunSet *after, Table *table, Notes *notes) {
  static const char *const NAMES[] = {"launches", "syncs", "copied_bytes"};
  for (RunFigure figure = RUN_LAUNCHES; figure <= RUN_COPIED_BYTES; figure++) {
    Change change = {NAMES[figure - RUN_LAUNCHES], run_set_mean(before, figure), run_set_mean(after, figure)};
    if (has_changed(change))
      add_change(table, "", change);
  }
  View view = view_by_name();
  Join join;
  join_sides(&join, &view, before, after);
  Vec(Change) changes = {0};
  vec_each (pair, &join.pairs) {
    Change change = {pair->key.name, series_mean(&pair->sides[BEFORE], METRIC_CALLS),
                     series_mean(&pair->sides[AFTER], METRIC_CALLS)};
    if (has_changed(change) && pair->key.kind <= KIND_RUNTIME)
      vec_push(&changes, change);
  }
  if (changes.count > 0)
    qsort(changes.items, changes.count, sizeof(Change), compare_changes);
  for (size_t i = 0; i < changes.count && i < MOST_CALL_CHANGES; i++)
    add_change(table, "calls of ", changes.items[i]);
  if (changes.count > MOST_CALL_CHANGES)
    notes_add(notes, "the calls of %zu more rows changed; tracecsv diff lists them all",
              changes.count - MOST_CALL_CHANGES);
  vec_free(&changes);
  join_free(&join);
}

void add_causes(RunSet *before, RunSet *after, bool names_first, Report *report) {
  Table *causes =
      report_add_section(report, "causes", "Rows that grew", CAUSE_COLUMNS, COUNT_OF(CAUSE_COLUMNS));
  list_causes(before, after, causes);
  list_changes(
      before, after,
      report_add_section(report, "changes", "Counts that changed", CHANGE_COLUMNS, COUNT_OF(CHANGE_COLUMNS)),
      &report->notes);
  if (!names_first || causes->row_count == 0)
    return;
  const Cell *first = table_row(causes, 0);
  Buffer *out = &report->headline;
  buffer_add(out, " The largest cause is ");
  add_brief_name(out, first[NAME].text);
  const char *place = first[MODULE].text ? first[MODULE].text : first[ANNOTATION].text;
  if (place && strcmp(place, first[NAME].text) != 0 && !starts_with(place, "ProfilerStep")) {
    buffer_add(out, " in ");
    add_brief_name(out, place);
  }
  buffer_add(out, " (+");
  add_duration(out, (double)first[DELTA].number);
  buffer_add(out, ").");
}
