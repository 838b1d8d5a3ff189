#include "analyzers/compare/baseline.h"

#include "analyzers/compare/main_work.h"
#include "model/baseline_format.h"

static const double LEAST_SHARE_BY_RUN = 0.004; // smaller rows keep only their mean

typedef struct {
  Table *table;
  const RunSet *side;
  Buffer value;     // of the next entry
  unsigned written; // the METRIC_BITs that the section has shown to be recorded
} Writer;

static Cell *add_entry(Writer *writer, const char *section, const char *name) {
  Cell *row = table_add_row(writer->table);
  row[BASELINE_SECTION].text = section;
  row[BASELINE_NAME] = table_text(writer->table, name);
  row[BASELINE_VALUE] = table_text(writer->table, buffer_text(&writer->value));
  writer->value.count = 0;
  return row;
}

static void add_number(Writer *writer, int64_t number) {
  buffer_printf(&writer->value, "%s%jd", writer->value.count ? " " : "", (intmax_t)number);
}

static void add_text_fact(Writer *writer, const char *name, const char *text) {
  if (!text)
    return;
  buffer_add(&writer->value, text);
  add_entry(writer, "about", name);
}

static void add_number_fact(Writer *writer, const char *name, int64_t number) {
  add_number(writer, number);
  add_entry(writer, "about", name);
}

static void add_runs(Writer *writer) {
  for (size_t figure = 0; figure < BASELINE_RUN_FIGURE_COUNT; figure++) {
    bool is_recorded = true;
    vec_each (run, &writer->side->runs) {
      is_recorded &= *baseline_run_figure(run, figure) != BLANK;
      add_number(writer, *baseline_run_figure(run, figure));
    }
    if (is_recorded)
      add_entry(writer, "run", BASELINE_RUN_FIGURES[figure]);
    writer->value.count = 0;
  }
  for (size_t i = 0; i < COUNT_OF(BASELINE_LOWEST_PEAKS); i++) {
    double lowest = run_set_lowest_peak(writer->side, BASELINE_LOWEST_PEAKS[i].column);
    if (!isnan(lowest))
      add_number_fact(writer, BASELINE_LOWEST_PEAKS[i].name, llround(lowest));
  }
}

static void add_wall_times(Writer *writer, const Series *series, double least_share) {
  double mean = series_mean(series, METRIC_WALL);
  size_t runs = series->side->runs.count;
  if (mean == 0 || mean < least_share * run_set_mean(series->side, RUN_WALL) ||
      2 * series->samples.count < runs) {
    if (mean >= 0.5 && round(mean) == round(series_mean(series, METRIC_SELF_CPU)))
      buffer_add(&writer->value, "~");
    else if (mean >= 0.5)
      buffer_printf(&writer->value, "~%.0f", mean);
    return;
  }
  for (size_t run = 0, next = 0; run < runs; run++) {
    bool has_sample = next < series->samples.count && series->samples.items[next].run == run;
    add_number(writer, has_sample ? llround(series->samples.items[next++].value[METRIC_WALL]) : 0);
  }
}

static Cell *add_row(Writer *writer, const char *section, const Join *join, const Pair *pair) {
  const Series *series = &pair->sides[BEFORE];
  add_wall_times(writer, series, strcmp(section, "row") == 0 ? LEAST_SHARE_BY_RUN : 0);
  Cell *cells = add_entry(writer, section, pair->key.name);
  cells[BASELINE_KIND].text =
      pair->key.kind < KIND_COUNT && pair->key.kind != KIND_OP ? KIND_NAMES[pair->key.kind] : NULL;
  for (Metric metric = METRIC_SELF_CPU; metric <= METRIC_CALLS; metric++) {
    int64_t mean = fixed_point(series_mean(series, metric), metric == METRIC_CALLS ? COUNT_UNIT : 1);
    bool is_total = metric == METRIC_CPU_TOTAL || metric == METRIC_DEVICE_TOTAL;
    Metric self = metric == METRIC_CPU_TOTAL ? METRIC_SELF_CPU : METRIC_SELF_DEVICE;
    int64_t implied = is_total ? fixed_point(series_mean(series, self), 1) : 0; // by a blank
    if (join->metrics[BEFORE] & METRIC_BIT(metric) &&
        (mean != implied || !(writer->written & METRIC_BIT(metric))))
      cells[BASELINE_SELF_CPU + metric - METRIC_SELF_CPU].number = mean;
    writer->written |= METRIC_BIT(metric);
  }
  return cells;
}

static void add_units(Writer *writer, const double *times, double unit) {
  for (size_t run = 0; run < writer->side->runs.count; run++)
    add_number(writer, llround(times[run] / unit));
}

// Such as "2x#7e7fdc 770 727 902 + 51 49 50".
static void add_quiet_times(Writer *writer, const WorkRow *row, double unit) {
  buffer_printf(&writer->value, "%s%.15gx%s", writer->value.count ? " | " : "",
                round(row->calls * COUNT_UNIT) / COUNT_UNIT,
                row->key.values[BY_SHAPE] ? row->key.values[BY_SHAPE] : "");
  add_units(writer, row->quiet, unit);
  for (size_t run = 0; run < writer->side->runs.count; run++) {
    if (row->periodic[run] > 0) {
      buffer_add(&writer->value, " +");
      add_units(writer, row->periodic, unit);
      break;
    }
  }
}

static int compare_places(const RowKey *a, const RowKey *b) {
  int order = compare_text(a->values[BY_ANNOTATION], b->values[BY_ANNOTATION]);
  return order ? order : compare_text(a->values[BY_MODULE], b->values[BY_MODULE]);
}

static int compare_rows(const RowKey *a, const RowKey *b) {
  int order = compare_places(a, b);
  order = order ? order : strcmp(a->name, b->name);
  return order ? order : compare_i64(a->kind, b->kind);
}

// A Pair and a WorkRow both begin with their key.
static int compare_keys(const void *a, const void *b) {
  int order = compare_rows(a, b);
  return order ? order
               : compare_text(((const RowKey *)a)->values[BY_SHAPE], ((const RowKey *)b)->values[BY_SHAPE]);
}

// Rows stand under their place, which is thus written only once.
static void add_places(Writer *writer, Join *join) {
  MainWork work;
  if (main_work_of(writer->side, &work)) {
    add_number_fact(writer, "quiet_unit_ns", llround(work.unit));
    add_units(writer, work.small_rows, work.unit);
    add_entry(writer, "small", NULL);
  }
  if (join->pairs.count > 0)
    qsort(join->pairs.items, join->pairs.count, sizeof(Pair), compare_keys);
  if (work.rows.count > 0)
    qsort(work.rows.items, work.rows.count, sizeof(WorkRow), compare_keys);
  size_t next = 0;
  vec_each (pair, &join->pairs) {
    if (pair == join->pairs.items || compare_places(&pair->key, &pair[-1].key) != 0) {
      buffer_add(&writer->value, pair->key.values[BY_MODULE] ? pair->key.values[BY_MODULE] : "");
      add_entry(writer, "place", pair->key.values[BY_ANNOTATION]);
    }
    Cell *cells = add_row(writer, "row", join, pair);
    while (next < work.rows.count && compare_rows(&work.rows.items[next].key, &pair->key) == 0)
      add_quiet_times(writer, &work.rows.items[next++], work.unit);
    cells[BASELINE_QUIET_TIMES] = table_text(writer->table, buffer_text(&writer->value));
    writer->value.count = 0;
  }
  main_work_free(&work);
}

static void add_section(Writer *writer, const BaselineSection *section) {
  View view = view_of_grouping(section->grouping);
  if (view_is_of_kernels(&view) && !writer->side->circumstances.has_device)
    return;
  Join join;
  join_sides(&join, &view, writer->side, NULL);
  writer->written = 0;
  if (section == &BASELINE_SECTIONS[BASELINE_ROWS]) {
    add_places(writer, &join);
  } else {
    vec_each (pair, &join.pairs)
      add_row(writer, section->name, &join, pair);
  }
  join_free(&join);
}

void baseline_plan(Plan *plan) {
  for (size_t i = 0; i < BASELINE_QUIET; i++)
    plan_add(plan, i == BASELINE_ROWS ? view_for_gate().grouping : BASELINE_SECTIONS[i].grouping);
}

static void add_facts(Writer *writer, const TraceFacts *facts, const TimelineOptions *options) {
  add_number_fact(writer, "tracecsv_baseline_version", BASELINE_VERSION);
  add_text_fact(writer, "hardware", facts->hardware);
  add_setting_names(&writer->value, facts->settings);
  add_entry(writer, "about", "settings");
  add_text_fact(writer, "step_rule", STEP_RULE_NAMES[facts->step_rule]);
  add_text_fact(writer, "step_name", options->step_pattern.text);
  if (options->has_step_range) {
    add_number(writer, options->step_range.first);
    add_number(writer, options->step_range.last);
    add_entry(writer, "about", "step_range");
  }
}

void baseline_table(RunSets *side, const TimelineOptions *options, Table *table) {
  table_add_columns(table, BASELINE_COLUMNS, BASELINE_COLUMN_COUNT);
  Writer writer = {.table = table};
  add_facts(&writer, &run_sets_main(side)->circumstances, options);
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++) {
    writer.side = &side->of_type[type];
    if (writer.side->runs.count == 0)
      continue;
    add_entry(&writer, "steps", step_type_word(type));
    add_number_fact(&writer, "ranks", writer.side->ranks);
    add_text_fact(&writer, "shapes", writer.side->circumstances.shapes);
    add_runs(&writer);
    for (size_t i = 0; i < BASELINE_QUIET; i++)
      add_section(&writer, &BASELINE_SECTIONS[i]);
  }
  add_number_fact(&writer, "entries", (int64_t)table->row_count + 1);
  vec_free(&writer.value);
}
