#include "model/side.h"

#include <math.h>

const char *const METRIC_NAMES[METRIC_COUNT] = {"wall",         "self_cpu", "self_device", "cpu_total",
                                                "device_total", "memory",   "calls"};
const char *const VIEW_NAMES[VIEW_COUNT] = {"name",   "shape",    "kernel", "annotation",
                                            "module", "function", "stack",  "row"};

Run *side_run(Side *side, size_t run) {
  Run blank;
  for (RunFigure figure = 0; figure < RUN_FIGURE_COUNT; figure++)
    blank.value[figure] = BLANK;
  vec_extend(&side->runs, run + 1, blank);
  return &side->runs.items[run];
}

ViewRow *side_row(Side *side, View *view, RowKey key) {
  key = (RowKey){pool_keep(&side->texts, key.name), pool_keep(&side->texts, key.annotation),
                 pool_keep(&side->texts, key.module), key.kind};
  uint32_t id = pool_intern(&view->index, &key, sizeof key);
  vec_extend(&view->rows, id + 1, (ViewRow){.key = key});
  return &view->rows.items[id];
}

Sample *view_row_sample(ViewRow *row, size_t run) {
  if (!row->samples.items) { // most sides have few runs, and there may be very many rows
    row->samples.capacity = run + 1;
    row->samples.items = NEW_ARRAY(Sample, run + 1);
  }
  vec_extend(&row->samples, run + 1, (Sample){{0}});
  return &row->samples.items[run];
}

double side_run_figure(const Side *side, size_t run, RunFigure figure) {
  const int64_t *value = side->runs.items[run].value;
  return value[figure] == BLANK
             ? NAN
             : (double)value[figure] / (figure >= RUN_PEAK_DEVICE_MEM ? 1 : (double)value[RUN_STEPS]);
}

double side_mean_figure(const Side *side, RunFigure figure) {
  double sum = 0;
  for (size_t run = 0; run < side->runs.count; run++)
    sum += side_run_figure(side, run, figure);
  return sum / (double)side->runs.count;
}

double side_row_figure(const Side *side, const ViewRow *row, size_t run, Metric metric) {
  if (!row || run >= row->samples.count)
    return side->is_cut ? NAN : 0;
  return row->samples.items[run].value[metric] / (double)side->runs.items[run].value[RUN_STEPS];
}

double side_row_mean(const Side *side, const ViewRow *row, Metric metric) {
  double sum = 0;
  for (size_t run = 0; run < side->runs.count; run++)
    sum += side_row_figure(side, row, run, metric);
  return sum / (double)side->runs.count;
}

void side_regroup(Side *side, const View *from, View *to, void (*rekey)(void *context, RowKey *key),
                  void *context) {
  to->is_present = from->is_present;
  to->metrics = from->metrics;
  vec_each (row, &from->rows) {
    RowKey key = row->key;
    rekey(context, &key);
    ViewRow *sum = side_row(side, to, key);
    for (size_t run = row->samples.count; run-- > 0;)
      for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        view_row_sample(sum, run)->value[metric] += row->samples.items[run].value[metric];
  }
}

static bool find_text(const Side *side, const char **text) {
  uint32_t id = *text ? pool_find(&side->texts, *text, strlen(*text)) : NONE;
  bool is_found = !*text || id != NONE;
  *text = id == NONE ? NULL : pool_text(&side->texts, id);
  return is_found;
}

const ViewRow *side_find_row(const Side *side, const View *view, RowKey key) {
  if (!find_text(side, &key.name) || !find_text(side, &key.annotation) || !find_text(side, &key.module))
    return NULL;
  uint32_t id = pool_find(&view->index, &key, sizeof key);
  return id == NONE ? NULL : &view->rows.items[id];
}

void view_free(View *view) {
  vec_each (row, &view->rows)
    vec_free(&row->samples);
  vec_free(&view->rows);
  pool_free(&view->index);
}

void side_free(Side *side) {
  for (ViewType view = 0; view < VIEW_COUNT; view++)
    view_free(&side->views[view]);
  vec_free(&side->runs);
  pool_free(&side->texts);
}
