#include "analyzers/tables/tables.h"

bool query_names_column(const Query *query, const char *column) {
  return list_holds(query->columns, column) || list_holds(query->columns, "all") ||
         list_holds(query->sort, column);
}

void plan_rows(const Query *query, Grouping grouping, Plan *plan) {
  plan_add(plan, grouping);
  if (query->per_step && dimensions_have(&grouping.by, OF_STEPS))
    plan->records |= RECORD_BIT(RECORDS_OF_STEPS);
}

bool require_device(const Summary *summary, Error *error) {
  if (summary_has_device(summary))
    return true;
  vec_each (facts, &summary->traces)
    if (facts->has_launches)
      return fail(
          error, "the trace has launches, but the profiler lost all of their device events; record it again");
  return fail(error,
              "the trace has no device events: there was no GPU, or ProfilerActivity.CUDA was not recorded");
}

void add_dimension_columns(Table *table, const Dimensions *dimensions, size_t skipped) {
  for (size_t i = skipped; i < dimensions->count; i++)
    table_add_columns(table, &DIMENSIONS[dimensions->items[i]].column, 1);
}

void set_dimension_cells(Table *table, Cell *first, const Dimensions *dimensions, size_t skipped,
                         const RowKey *key) {
  for (size_t i = skipped; i < dimensions->count; i++)
    first[i - skipped] = table_text(table, key->values[dimensions->items[i]]);
}

static const char *number_text(char *text, int64_t number) {
  decimal_format(text, number, 0, '.');
  return number == BLANK ? NULL : text;
}

uint32_t find_row_of_steps(Breakdown *groups, const TraceFacts *facts, const Cell *step) {
  char texts[3][NUMBER_TEXT_SIZE];
  return breakdown_find(
      groups, &(RowKey){.values = {[BY_STEP] = number_text(texts[0], step ? step[STEP_NUMBER].number : BLANK),
                                   [BY_STEP_TYPE] = step ? step[STEP_TYPE].text : NULL,
                                   [BY_RANK] = number_text(texts[1], facts->rank),
                                   [BY_RUN] = number_text(texts[2], (int64_t)facts->origin.run + 1),
                                   [BY_FILE] = facts->origin.file}});
}

static void count_steps(Breakdown *counts, const TraceFacts *facts, const Cell *step) {
  uint32_t row = find_row_of_steps(counts, facts, step);
  add_recorded(&counts->rows.items[row].figures[FIGURE_CALLS], step ? 1 : facts->step_count);
}

void divide_by_steps(const Tabulation *job, Breakdown *breakdown) {
  if (!job->query->per_step)
    return;
  Breakdown counts = {0};
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (breakdown_is_by(breakdown, dimension) && dimension_is(dimension, OF_STEPS | OF_TRACE))
      dimensions_add(&counts.grouping.by, dimension);
  const Table *steps = &job->summary->records[RECORDS_OF_STEPS];
  if (dimensions_have(&counts.grouping.by, OF_STEPS))
    for (size_t i = 0; i < steps->row_count; i++)
      count_steps(&counts, summary_trace_of(job->summary, RECORDS_OF_STEPS, table_row(steps, i)),
                  table_row(steps, i));
  else
    vec_each (facts, &job->summary->traces)
      count_steps(&counts, facts, NULL);
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    RowKey key = breakdown_key(breakdown, i), wanted = {0};
    memcpy(wanted.values, key.values, sizeof key.values);
    int64_t count = breakdown_row(&counts, &wanted)->figures[FIGURE_CALLS];
    Row *row = &breakdown->rows.items[i];
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
      if (figure_adds_up(figure))
        row->figures[figure] = scaled(row->figures[figure], 1, count);
    row->flops /= (double)count;
    row->traffic /= (double)count;
  }
  int64_t count = summary_step_count(job->summary);
  breakdown->totals = (TimingTotals){scaled(breakdown->totals.self_cpu, 1, count),
                                     scaled(breakdown->totals.device, 1, count)};
  breakdown_free(&counts);
}

const Column FILE_COLUMN = {"file", COLUMN_TEXT, EXTRA};

void copy_records(const Summary *summary, RecordType type, Table *table) {
  const RecordLayout *layout = &RECORD_LAYOUTS[type];
  size_t last = layout->column_count - 1;
  table_add_columns(table, layout->columns, layout->column_count);
  table_copy_rows(table, &summary->records[type]);
  table->columns.items[last] = FILE_COLUMN;
  if (summary_rank_count(summary) < summary->traces.count)
    table->columns.items[last].visibility = SHOWN;
  const TraceFacts *previous = NULL;
  Cell file = {0};
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    const TraceFacts *facts = summary_trace_of(summary, type, row);
    row[last] = file = facts == previous ? file : table_text(table, facts->origin.file);
    previous = facts;
  }
}
