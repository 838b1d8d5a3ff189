#include "analyzers/compare/join.h"

#include "analyzers/compare/cut_names.h"

const char *const METRIC_NAMES[METRIC_COUNT] = {
    "wall", "self_cpu", "self_device", "cpu_total", "device_total", "memory", "calls", "quiet", "periodic"};

double sample_per_step(const Series *series, const Sample *sample, Metric metric) {
  return sample->value[metric] / (double)series->side->runs.items[sample->run].step_count;
}

double series_mean(const Series *series, Metric metric) {
  double sum = !series->is_listed && series->side->is_cut ? NAN : 0;
  vec_each (sample, &series->samples)
    sum += sample_per_step(series, sample, metric);
  return sum / (double)series->side->runs.count + series->every_step[metric];
}

void series_by_run(const Series *series, Metric metric, double *values) {
  for (size_t run = 0; run < series->side->runs.count; run++)
    values[run] = !series->is_listed && series->side->is_cut ? NAN : series->every_step[metric];
  vec_each (sample, &series->samples)
    values[sample->run] += sample_per_step(series, sample, metric);
}

static double *values_of_run(Series *series, uint32_t run) {
  size_t place = series->samples.count;
  while (place > 0 && series->samples.items[place - 1].run > run)
    place--;
  if (place > 0 && series->samples.items[place - 1].run == run)
    return series->samples.items[place - 1].value;
  if (!series->samples.items) { // there may be very many rows, of which each is in one run
    series->samples.items = NEW_ARRAY(Sample, 1);
    series->samples.capacity = 1;
  }
  vec_push(&series->samples, (Sample){0});
  Sample *sample = &series->samples.items[place];
  memmove(sample + 1, sample, (series->samples.count - 1 - place) * sizeof *sample);
  *sample = (Sample){.run = run};
  return sample->value;
}

typedef struct {
  Join *join;
  const View *view;
  const RunSet *sides[2];
  CutNames *cut_names; // NULL unless a side is a table
  Pool index;
  Buffer name;
} Joiner;

// Rewrites a row's key as the view has it. False if the view has no place for the row.
static bool rekey(Joiner *joiner, const RunSet *side, const Breakdown *breakdown, size_t position,
                  RowKey *key) {
  const View *view = joiner->view;
  const int64_t *figures = breakdown->rows.items[position].figures;
  RowKey own = breakdown_key(breakdown, position);
  *key = (RowKey){own.name, own.kind, .values = {0}};
  Buffer *name = &joiner->name;
  name->count = 0;
  if (view->grouping.meaning == ROWS_OF_FRAMES) {
    key->name = view->keeps_paths ? breakdown_path(breakdown, position, name) : own.name;
    key->name = view->grouping.nesting == BY_MODULE ? run_set_module(side, key->name) : key->name;
    key->kind = view->grouping.nesting == BY_ANNOTATION ? KIND_ANNOTATION : KIND_COUNT;
    return figures[FIGURE_CPU_TOTAL] != BLANK || figures[FIGURE_WALL] != BLANK;
  }
  for (size_t i = 0; i < view->by.count; i++)
    key->values[view->by.items[i]] = own.values[view->by.items[i]];
  key->values[BY_MODULE] = run_set_module(side, key->values[BY_MODULE]);
  if (view->digests_shapes) {
    key->values[BY_SHAPE] = shapes_digest(key->values[BY_SHAPE], name);
    return true;
  }
  if (view_is_of_kernels(view) && !kind_is_device(own.kind)) {
    *key = (RowKey){DEVICE_IDLE_ROW, KIND_OTHER, .values = {[BY_RANK] = key->values[BY_RANK]}};
    return figures[FIGURE_WALL] != BLANK;
  }
  if (view->drops_names) {
    for (size_t i = 0; i < view->by.count; i++) {
      const char *value = key->values[view->by.items[i]];
      buffer_printf(name, "%s%s", i ? ";" : "", value ? value : "(none)");
    }
    key->name = buffer_text(name);
    key->kind = KIND_COUNT;
  } else if (key->values[BY_SHAPE] && strcmp(key->values[BY_SHAPE], "[]") != 0) {
    buffer_printf(name, "%s %s", own.name, key->values[BY_SHAPE]);
    key->name = buffer_text(name);
  }
  key->values[BY_SHAPE] = NULL;
  return true;
}

static Pair *find_pair(Joiner *joiner, RowKey key) {
  Join *join = joiner->join;
  if (joiner->cut_names)
    cut_names_rename(joiner->cut_names, &key);
  const char *texts[DIMENSION_COUNT + 2] = {key.name = pool_keep(&join->texts, key.name),
                                            key.kind < KIND_COUNT ? KIND_NAMES[key.kind] : NULL};
  const Dimensions *by = &joiner->view->by;
  for (size_t i = 0; i < by->count; i++)
    texts[2 + i] = key.values[by->items[i]] = pool_keep(&join->texts, key.values[by->items[i]]);
  uint32_t position = pool_intern(&joiner->index, texts, (2 + by->count) * sizeof *texts);
  vec_extend(&join->pairs, position + 1,
             (Pair){key, {{.side = joiner->sides[BEFORE]}, {.side = joiner->sides[AFTER]}}});
  return &join->pairs.items[position];
}

static void read_metrics(const View *view, const Row *row, Kind kind, int64_t metrics[METRIC_COUNT]) {
  const int64_t *figures = row->figures;
  bool is_kernel = view_is_of_kernels(view) && kind_is_device(kind),
       is_idle = view_is_of_kernels(view) && !is_kernel;
  metrics[METRIC_WALL] = figures[FIGURE_WALL];
  metrics[METRIC_SELF_CPU] = figures[FIGURE_SELF_CPU];
  metrics[METRIC_SELF_DEVICE] = figures[is_kernel ? FIGURE_DEVICE_TOTAL : FIGURE_SELF_DEVICE];
  // Rows that are added up across names hold each other, so there a total is the sum of the self times.
  metrics[METRIC_CPU_TOTAL] = view->drops_names ? metrics[METRIC_SELF_CPU] : figures[FIGURE_CPU_TOTAL];
  metrics[METRIC_DEVICE_TOTAL] =
      view->drops_names ? metrics[METRIC_SELF_DEVICE] : figures[FIGURE_DEVICE_TOTAL];
  metrics[METRIC_MEMORY] = figures[FIGURE_SELF_CPU_MEM];
  add_recorded(&metrics[METRIC_MEMORY], figures[FIGURE_SELF_DEVICE_MEM]);
  metrics[METRIC_CALLS] =
      view->grouping.meaning == ROWS_OF_FRAMES ? or_zero(figures[FIGURE_CALLS]) : figures[FIGURE_CALLS];
  metrics[METRIC_QUIET] = figures[FIGURE_QUIET];
  metrics[METRIC_PERIODIC] = figures[FIGURE_PERIODIC];
  for (Metric metric = METRIC_WALL + 1; metric < METRIC_COUNT && is_idle; metric++)
    metrics[metric] = BLANK;
}

static void add_side(Joiner *joiner, size_t which, const Breakdown *breakdown) {
  const RunSet *side = joiner->sides[which];
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    RowKey key, own = breakdown_key(breakdown, i);
    double weight = side->row_weights ? side->row_weights[i] : 1;
    // A run's steps are those of all its ranks, and a rank's row is for one of its own.
    weight *= dimensions_contain(&joiner->view->by, BY_RANK) ? (double)max_i64(side->ranks, 1) : 1;
    if (weight == 0 || !rekey(joiner, side, breakdown, i, &key))
      continue;
    Series *series = &find_pair(joiner, key)->sides[which];
    series->is_listed = true;
    const char *run = own.values[BY_RUN];
    double *sums = side->source == FROM_TABLES ? values_of_run(series, 0)
                   : run ? values_of_run(series, side->positions.items[strtoul(run, NULL, 10) - 1])
                         : series->every_step;
    int64_t metrics[METRIC_COUNT];
    read_metrics(joiner->view, &breakdown->rows.items[i], own.kind, metrics);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
      if (metrics[metric] == BLANK)
        continue;
      joiner->join->metrics[which] |= METRIC_BIT(metric);
      sums[metric] += (double)metrics[metric] / (metric == METRIC_CALLS ? COUNT_UNIT : 1) * weight;
    }
  }
}

static void learn_names(Joiner *joiner, const Breakdown *const breakdowns[2]) {
  for (int pass = 0; pass < 2; pass++) {
    for (size_t which = 0; which < 2; which++) {
      bool is_table = joiner->sides[which]->source == FROM_TABLES;
      RowKey key;
      for (size_t i = 0; (pass > 0 || is_table) && i < breakdowns[which]->rows.count; i++)
        if (rekey(joiner, joiner->sides[which], breakdowns[which], i, &key))
          (pass == 0 ? cut_names_add_cut : cut_names_add_full)(joiner->cut_names, key.name);
    }
  }
}

static int compare_pairs(const void *a, const void *b) {
  return compare_row_keys(&((const Pair *)a)->key, &((const Pair *)b)->key);
}

void join_sides(Join *join, const View *view, const RunSet *before, const RunSet *after) {
  *join = (Join){0};
  CutNames cut_names = {0};
  Joiner joiner = {join, view, {before, after}, .cut_names = NULL};
  const Breakdown *breakdowns[2] = {view_find(view, before->summary),
                                    after ? view_find(view, after->summary) : NULL};
  if (breakdowns[BEFORE] && breakdowns[AFTER] &&
      (before->source == FROM_TABLES || after->source == FROM_TABLES)) {
    joiner.cut_names = &cut_names;
    learn_names(&joiner, breakdowns);
  }
  // A trace's spellings and kinds come first, and so stand for a table's.
  size_t first = before->source == FROM_TABLES ? AFTER : BEFORE;
  for (size_t i = 0; i < 2; i++) {
    size_t which = first ^ i;
    join->is_present[which] = breakdowns[which];
    if (breakdowns[which])
      add_side(&joiner, which, breakdowns[which]);
  }
  if (join->pairs.count > 0)
    qsort(join->pairs.items, join->pairs.count, sizeof(Pair), compare_pairs);
  cut_names_free(&cut_names);
  pool_free(&joiner.index);
  vec_free(&joiner.name);
}

const Pair *join_find(const Join *join, const RowKey *key) {
  return join->pairs.count > 0 ? bsearch(&(Pair){.key = *key}, join->pairs.items, join->pairs.count,
                                         sizeof(Pair), compare_pairs)
                               : NULL;
}

void join_free(Join *join) {
  vec_each (pair, &join->pairs) {
    vec_free(&pair->sides[BEFORE].samples);
    vec_free(&pair->sides[AFTER].samples);
  }
  vec_free(&join->pairs);
  pool_free(&join->texts);
}
