#include "analyzers/compare/baseline.h"

#include "analyzers/compare/pairing.h"
#include "model/trace.h"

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

static void add_runs(Table *table, const Side *side, Buffer *value) {
  for (RunFigure figure = 0; figure < RUN_FIGURE_COUNT; figure++) {
    if (isnan(side_mean_figure(side, figure)))
      continue;
    vec_each (run, &side->runs)
      buffer_printf(value, "%s%jd", value->count ? " " : "", (intmax_t)run->value[figure]);
    add_entry(table, "run", BASELINE_RUN_FIGURES[figure], value);
  }
}

static void add_view(Table *table, const Side *side, ViewType type, Buffer *value) {
  const View *view = &side->views[type];
  if (view->rows.count == 0)
    return;
  ViewRow *rows =
      memcpy(NEW_ARRAY(ViewRow, view->rows.count), view->rows.items, view->rows.count * sizeof *rows);
  qsort(rows, view->rows.count, sizeof *rows, compare_row_keys);
  for (const ViewRow *row = rows; row < rows + view->rows.count; row++) {
    for (size_t run = 0; run < side->runs.count && side_row_mean(side, row, METRIC_WALL) != 0; run++)
      buffer_printf(value, "%s%.0f", run ? " " : "",
                    run < row->samples.count ? row->samples.items[run].value[METRIC_WALL] : 0);
    Cell *cells = add_entry(table, VIEW_NAMES[type], row->key.name, value);
    cells[BASELINE_KIND].text = row->key.kind < KIND_COUNT ? KIND_NAMES[row->key.kind] : NULL;
    cells[BASELINE_ANNOTATION] = table_text(table, row->key.annotation);
    cells[BASELINE_MODULE] = table_text(table, row->key.module);
    for (Metric metric = METRIC_WALL + 1; metric < METRIC_COUNT; metric++)
      if (view->metrics >> metric & 1)
        cells[BASELINE_VALUE + metric].number =
            fixed_point(side_row_mean(side, row, metric), metric == METRIC_CALLS ? COUNT_UNIT : 1);
  }
  free(rows);
}

void baseline_table(const Side *side, Table *table) {
  table_add_columns(table, BASELINE_COLUMNS, BASELINE_COLUMN_COUNT);
  Buffer value = {0};
  add_setting_names(&value, side->settings);
  add_fact(table, "tracecsv_baseline_version", NULL, BASELINE_VERSION);
  add_fact(table, "hardware", side->hardware ? side->hardware : "", 0);
  add_entry(table, "about", "settings", &value);
  add_fact(table, "ranks", NULL, side->ranks);
  add_fact(table, "marks_steps", NULL, side->has_steps);
  add_runs(table, side, &value);
  for (ViewType view = VIEW_COUNT; view-- > 0;)
    if (BASELINE_VIEWS & VIEW_BIT(view))
      add_view(table, side, view, &value);
  add_fact(table, "entries", NULL, (int64_t)table->row_count + 1);
  vec_free(&value);
}
