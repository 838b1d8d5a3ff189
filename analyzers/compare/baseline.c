#include "analyzers/compare/baseline.h"

#include "analyzers/compare/join.h"
#include "model/baseline_format.h"

static Cell *add_entry(Table *table, const char *section, const char *name, Buffer *value) {
  Cell *row = table_add_row(table);
  row[BASELINE_SECTION].text = section;
  row[BASELINE_NAME] = table_text(table, name);
  row[BASELINE_VALUE] = table_text(table, buffer_text(value));
  value->count = 0;
  return row;
}

static void add_fact(Table *table, const char *name, const char *text, int64_t number) {
  Buffer value = {0};
  text ? buffer_add(&value, text) : buffer_printf(&value, "%jd", (intmax_t)number);
  add_entry(table, "about", name, &value);
  vec_free(&value);
}

static void add_runs(Table *table, const RunSet *side, Buffer *value) {
  for (size_t figure = 0; figure < BASELINE_RUN_FIGURE_COUNT; figure++) {
    bool is_recorded = true;
    vec_each (run, &side->runs) {
      is_recorded &= *baseline_run_figure(run, figure) != BLANK;
      buffer_printf(value, "%s%jd", value->count ? " " : "", (intmax_t)*baseline_run_figure(run, figure));
    }
    if (is_recorded)
      add_entry(table, "run", BASELINE_RUN_FIGURES[figure], value);
    value->count = 0;
  }
}

static void add_wall_times(Buffer *value, const Series *series) {
  for (size_t run = 0, next = 0; run < series->side->runs.count; run++) {
    bool has_sample = next < series->samples.count && series->samples.items[next].run == run;
    buffer_add(value, run ? " " : "");
    has_sample ? buffer_printf(value, "%.0f", series->samples.items[next++].value[METRIC_WALL])
               : buffer_add(value, "0");
  }
}

static void add_section(Table *table, const RunSet *side, const BaselineSection *section, Buffer *value) {
  View view = view_of_grouping(section->grouping);
  if (view_is_of_kernels(&view) && !side->circumstances.has_device)
    return;
  Join join;
  join_sides(&join, &view, side, NULL);
  vec_each (pair, &join.pairs) {
    const Series *series = &pair->sides[BEFORE];
    if (series_mean(series, METRIC_WALL) != 0)
      add_wall_times(value, series);
    Cell *cells = add_entry(table, section->name, pair->key.name, value);
    cells[BASELINE_KIND].text = pair->key.kind < KIND_COUNT ? KIND_NAMES[pair->key.kind] : NULL;
    cells[BASELINE_ANNOTATION] = table_text(table, pair->key.values[BY_ANNOTATION]);
    cells[BASELINE_MODULE] = table_text(table, pair->key.values[BY_MODULE]);
    for (Metric metric = METRIC_SELF_CPU; metric < METRIC_COUNT; metric++)
      if (join.metrics[BEFORE] & METRIC_BIT(metric))
        cells[BASELINE_SELF_CPU + metric - METRIC_SELF_CPU].number =
            fixed_point(series_mean(series, metric), metric == METRIC_CALLS ? COUNT_UNIT : 1);
  }
  join_free(&join);
}

void baseline_plan(Plan *plan) {
  for (size_t i = 0; i < BASELINE_SECTION_COUNT; i++)
    plan_add(plan, BASELINE_SECTIONS[i].grouping);
}

void baseline_table(const RunSet *side, Table *table) {
  table_add_columns(table, BASELINE_COLUMNS, BASELINE_COLUMN_COUNT);
  Buffer value = {0};
  add_setting_names(&value, side->circumstances.settings);
  add_fact(table, "tracecsv_baseline_version", NULL, BASELINE_VERSION);
  add_fact(table, "hardware", side->circumstances.hardware ? side->circumstances.hardware : "", 0);
  add_entry(table, "about", "settings", &value);
  add_fact(table, "ranks", NULL, side->ranks);
  add_fact(table, "marks_steps", NULL, side->circumstances.marks_steps);
  add_runs(table, side, &value);
  for (size_t i = 0; i < BASELINE_SECTION_COUNT; i++)
    add_section(table, side, &BASELINE_SECTIONS[i], &value);
  add_fact(table, "entries", NULL, (int64_t)table->row_count + 1);
  vec_free(&value);
}
