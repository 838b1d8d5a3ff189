// tracecsv steps: one row for each rank and step, or for each type of step.
#include "analyzers/tables/durations.h"
#include "analyzers/tables/utilization.h"
#include "base/median.h"

enum { GROUP_STEPS, GROUP_MEAN, GROUP_MEDIAN, GROUP_P95, GROUP_P99, GROUP_MAX, GROUP_FIRST_PHASE };

static const Column GROUP_COLUMNS[GROUP_FIRST_PHASE] = {
    {"steps", COLUMN_INTEGER, SHOWN}, {"mean_us", COLUMN_TIME, SHOWN}, {"median_us", COLUMN_TIME, SHOWN},
    {"p95_us", COLUMN_TIME, SHOWN},   {"p99_us", COLUMN_TIME, MINOR},  {"max_us", COLUMN_TIME, SHOWN}};

enum { COST_FLOPS, COST_MFU, COST_COLUMN_COUNT };

static const Column COST_COLUMNS[COST_COLUMN_COUNT] = {{"flops", COLUMN_HUGE, EXTRA},
                                                       {"mfu_pct", COLUMN_PERCENT, EXTRA}};

static bool wants_costs(const Query *query) {
  return query_names_column(query, COST_COLUMNS[COST_FLOPS].name) ||
         query_names_column(query, COST_COLUMNS[COST_MFU].name);
}

// They stand last in a row.
static void set_costs(Table *table, size_t row, StepCost sum, int64_t steps, int64_t wall) {
  Cell *cells = table_row(table, row) + table->columns.count - COST_COLUMN_COUNT;
  cells[COST_FLOPS].real = sum.flops / (double)steps;
  cells[COST_MFU].number = fixed_point(sum.time_at_peak / (double)steps / (double)wall, 10000);
}

// The type always comes first, since different types are never averaged.
static bool parse_keys(const Query *query, Dimensions *by, Error *error) {
  Split split;
  if (!split_parse(query->by, (const char *[]){"type", NULL}, &split, error))
    return false;
  *by = (Dimensions){{BY_STEP_TYPE}, 1};
  dimensions_add_all(by, &split.dimensions);
  for (size_t i = 1; i < by->count; i++)
    if (!dimension_is(by->items[i], OF_TRACE))
      return fail(error, "steps --by takes type, rank, run and file, not %s", DIMENSIONS[by->items[i]].word);
  return true;
}

static bool plan_steps(const Query *query, Plan *plan, Error *error) {
  plan->records |= RECORD_BIT(RECORDS_OF_STEPS);
  if (wants_costs(query))
    plan_step_costs(plan);
  return parse_keys(query, &(Dimensions){0}, error);
}

// A trace's only step counts, whatever is wrong with it.
static bool counts_in_means(const Summary *summary, const Cell *step) {
  return !step[STEP_LEFT_OUT].text || summary_trace_of(summary, RECORDS_OF_STEPS, step)->step_count == 1;
}

static void set_statistics(Cell *cells, Durations *walls) {
  int64_t count = (int64_t)walls->count, total = 0;
  vec_each (wall, walls)
    add_to(&total, *wall);
  Spread spread = spread_of(walls->items, walls->count);
  cells[GROUP_STEPS].number = count;
  cells[GROUP_MEAN].number = scaled(total, 1, count);
  cells[GROUP_MEDIAN].number = spread.median;
  cells[GROUP_P95].number = spread.p95;
  cells[GROUP_P99].number = spread.p99;
  cells[GROUP_MAX].number = spread.max;
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    cells[GROUP_FIRST_PHASE + phase].number = scaled(cells[GROUP_FIRST_PHASE + phase].number, 1, count);
}

// `costs` may be NULL.
static void group_steps(const Summary *summary, const Dimensions *by, const StepCost *costs, Table *table) {
  table_add_columns(table, &STEP_COLUMNS[STEP_TYPE], 1);
  add_dimension_columns(table, by, 1);
  table_add_columns(table, GROUP_COLUMNS, COUNT_OF(GROUP_COLUMNS));
  table_add_columns(table, &STEP_COLUMNS[STEP_DATA], PHASE_COUNT);
  table_add_columns(table, COST_COLUMNS, COST_COLUMN_COUNT);
  Vec(StepCost) sums = {0};
  Breakdown groups = {.grouping.by = *by};
  const Table *steps = &summary->records[RECORDS_OF_STEPS];
  for (size_t i = 0; i < steps->row_count; i++) {
    const Cell *step = table_row(steps, i);
    if (!counts_in_means(summary, step))
      continue;
    uint32_t group = find_row_of_steps(&groups, summary_trace_of(summary, RECORDS_OF_STEPS, step), step);
    if (group == table->row_count) {
      RowKey key = breakdown_key(&groups, group);
      set_dimension_cells(table, table_add_row(table), by, 0, &key);
    }
    vec_extend(&sums, (size_t)group + 1, (StepCost){0});
    sums.items[group].flops += costs ? costs[i].flops : NAN;
    sums.items[group].time_at_peak += costs ? costs[i].time_at_peak : NAN;
    vec_push(&groups.rows.items[group].durations, step[STEP_WALL].number);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
      add_recorded(&table_row(table, group)[by->count + GROUP_FIRST_PHASE + phase].number,
                   step[STEP_DATA + phase].number);
  }
  for (size_t group = 0; group < sums.count; group++) {
    Cell *cells = table_row(table, group) + by->count;
    set_statistics(cells, &groups.rows.items[group].durations);
    set_costs(table, group, sums.items[group], cells[GROUP_STEPS].number, cells[GROUP_MEAN].number);
  }
  vec_free(&sums);
  breakdown_free(&groups);
}

static void list_steps(const Summary *summary, const StepCost *costs, Table *table) {
  copy_records(summary, RECORDS_OF_STEPS, table);
  table_widen(table, COST_COLUMNS, COST_COLUMN_COUNT);
  for (size_t row = 0; row < table->row_count && costs; row++)
    set_costs(table, row, costs[row], 1, table_row(table, row)[STEP_WALL].number);
  table->weight = STEP_COLUMNS[STEP_WALL].name;
  table_sort(table, &(SortKey){STEP_RANK, false}, 1);
}

static void note_unsteady_steps(const Tabulation *job) {
  const Table *steps = &job->summary->records[RECORDS_OF_STEPS];
  Pool reasons = {0};
  for (size_t i = 0; i < steps->row_count; i++) {
    const Cell *step = table_row(steps, i);
    size_t known = pool_count(&reasons);
    if (!counts_in_means(job->summary, step) && pool_intern_text(&reasons, step[STEP_LEFT_OUT].text) == known)
      notes_add(job->notes, "means leave out step %jd, which is %s", (intmax_t)step[STEP_NUMBER].number,
                step[STEP_LEFT_OUT].text);
  }
  pool_free(&reasons);
}

static void note_serving_speed(const Tabulation *job) {
  const Table *steps = &job->summary->records[RECORDS_OF_STEPS];
  Numbers prefills = {0}, decodes = {0};
  int64_t tokens = 0, decoding = 0;
  for (size_t i = 0; i < steps->row_count; i++) {
    const Cell *step = table_row(steps, i);
    if (compare_text(step[STEP_TYPE].text, STEP_TYPE_NAMES[TYPE_PREFILL]) == 0)
      vec_push(&prefills, step[STEP_WALL].number);
    if (compare_text(step[STEP_TYPE].text, STEP_TYPE_NAMES[TYPE_DECODE]) == 0 &&
        counts_in_means(job->summary, step)) {
      vec_push(&decodes, step[STEP_WALL].number);
      add_to(&tokens, or_zero(step[STEP_TOKENS].number));
      add_to(&decoding, step[STEP_WALL].number);
    }
  }
  if (prefills.count > 0 && decoding > 0)
    notes_add(job->notes,
              "the time to the first token is %.2f ms (the median prefill); decoding takes %.2f ms a step, "
              "and makes "
              "%.0f tokens a second",
              (double)spread_of(prefills.items, prefills.count).median / 1e6,
              (double)spread_of(decodes.items, decodes.count).median / 1e6,
              (double)tokens * 1e9 / (double)decoding);
  vec_free(&prefills);
  vec_free(&decodes);
}

static bool tabulate(const Tabulation *job, Error *error) {
  Dimensions by;
  if (!parse_keys(job->query, &by, error))
    return false;
  note_unsteady_steps(job);
  note_serving_speed(job);
  StepCost *costs = wants_costs(job->query) ? step_costs(job, job->breakdowns) : NULL;
  if (job->query->by)
    group_steps(job->summary, &by, costs, job->table);
  else
    list_steps(job->summary, costs, job->table);
  free(costs);
  return true;
}

const Tabulator STEPS_TABLE = {plan_steps, tabulate};
