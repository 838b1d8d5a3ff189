#include "analyzers/compare/causes.h"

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

static const char *place_or_blank(const char *place) {
  return compare_text(place, "(none)") == 0 ? NULL : place;
}

static void add_cause(Table *table, const Pair *pair, Growth growth) {
  Cell *row = table_add_row(table);
  row[NAME] = table_text(table, pair->key.name);
  row[ANNOTATION] = table_text(table, place_or_blank(pair->key.values[BY_ANNOTATION]));
  row[MODULE] = table_text(table, place_or_blank(pair->key.values[BY_MODULE]));
  row[TIME_BEFORE].number = fixed_point(growth.before, 1);
  row[TIME_AFTER].number = fixed_point(growth.after, 1);
  row[DELTA].number = fixed_point(growth_amount(growth), 1);
  row[CALLS_BEFORE].number = fixed_point(series_mean(&pair->sides[BEFORE], METRIC_CALLS), COUNT_UNIT);
  row[CALLS_AFTER].number = fixed_point(series_mean(&pair->sides[AFTER], METRIC_CALLS), COUNT_UNIT);
}

// With one run a side there is no p value, and the row stays.
static bool is_cause(Growth growth, double whole) {
  return growth_amount(growth) >= LEAST_SHARE * whole && !(growth.p_value > LIKELY);
}

static void list_by_means(const Matchup *sides, const Join *join, Table *table) {
  bool has_wall = sides->before->source != FROM_TABLES && sides->after->source != FROM_TABLES;
  bool on_device = join->metrics[BEFORE] & join->metrics[AFTER] & METRIC_BIT(METRIC_SELF_DEVICE);
  Metric metric = has_wall ? METRIC_WALL : on_device ? METRIC_SELF_DEVICE : METRIC_SELF_CPU;
  double whole = run_set_mean(sides->before, has_wall    ? RUN_WALL
                                             : on_device ? RUN_SELF_DEVICE
                                                         : RUN_SELF_CPU);
  vec_each (pair, &join->pairs) {
    if (!(pair_change(pair, metric) >= LEAST_SHARE * whole))
      continue;
    Growth growth = growth_of_row(pair, metric, whole);
    if (is_cause(growth, whole))
      add_cause(table, pair, growth);
  }
}

static void list_by_quiet_time(const Judge *judge, CauseBasis basis, const Join *join, Table *table) {
  double whole = judge_growth(judge, basis.evidence->quiet, 0).before;
  TimedRows rows = evidence_rows(basis.evidence, basis.lens, true);
  vec_each (row, &rows) {
    Growth growth = judge_growth(judge, row->times, whole);
    bool may_be_chance =
        basis.lens == LENS_PERIODIC && row->is_special && growth.p_value > judge->significance;
    const Pair *pair = is_cause(growth, whole) && !may_be_chance ? join_find(join, &row->key) : NULL;
    if (pair)
      add_cause(table, pair, growth);
  }
  timed_rows_free(&rows);
}

static void list_causes(const Judge *judge, CauseBasis basis, Table *table) {
  View view = view_by_place();
  Join join;
  join_sides(&join, &view, judge->sides.before, judge->sides.after);
  if (basis.evidence)
    list_by_quiet_time(judge, basis, &join, table);
  if (table->row_count == 0)
    list_by_means(&judge->sides, &join, table);
  else
    notes_add(judge->notes, "the rows that grew have their quiet times, without the machine's noise");
  join_free(&join);
  table_sort(table, &(SortKey){DELTA, true}, 1);
}

void add_place(Buffer *out, const char *name, const char *annotation, const char *module) {
  const char *place = place_or_blank(module) ? module : place_or_blank(annotation);
  if (place && strcmp(place, name) != 0 && !starts_with(place, "ProfilerStep")) {
    buffer_add(out, " in ");
    add_brief_name(out, place);
  }
}

typedef struct {
  const Cell *largest;
  int64_t delta;
  size_t places;
} NamedCause;

// An op that grew a little in each of many layers can be the largest cause. The table is sorted.
static void name_largest(const Table *causes, Buffer *out) {
  Pool index = {0};
  Vec(NamedCause) names = {0};
  NamedCause best = {0};
  for (size_t i = 0; i < causes->row_count; i++) {
    const Cell *row = table_row(causes, i);
    uint32_t id = pool_intern_text(&index, row[NAME].text);
    vec_extend(&names, (size_t)id + 1, (NamedCause){.largest = row});
    add_to(&names.items[id].delta, row[DELTA].number);
    names.items[id].places++;
    best = names.items[id].delta > best.delta ? names.items[id] : best;
  }
  if (best.largest) {
    const Cell *row = best.largest;
    bool is_in_one_place = (double)row[DELTA].number >= 0.75 * (double)best.delta;
    buffer_add(out, " The largest cause is ");
    add_brief_name(out, row[NAME].text);
    if (is_in_one_place)
      add_place(out, row[NAME].text, row[ANNOTATION].text, row[MODULE].text);
    else
      buffer_printf(out, " in %zu places", best.places);
    buffer_add(out, " (+");
    add_duration(out, (double)(is_in_one_place ? row[DELTA].number : best.delta));
    buffer_add(out, ").");
  }
  pool_free(&index);
  vec_free(&names);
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

static void list_changes(const RunSet *before, const RunSet *after, Table *table, Notes *notes) {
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

void add_causes(const Judge *judge, CauseBasis basis, bool names_largest, Report *report) {
  Table *causes =
      report_add_section(report, "causes", "Rows that grew", CAUSE_COLUMNS, COUNT_OF(CAUSE_COLUMNS));
  list_causes(judge, basis, causes);
  if (names_largest)
    name_largest(causes, judge->sentences);
  table_truncate(causes, MOST_CAUSES);
  list_changes(
      judge->sides.before, judge->sides.after,
      report_add_section(report, "changes", "Counts that changed", CHANGE_COLUMNS, COUNT_OF(CHANGE_COLUMNS)),
      &report->notes);
}
