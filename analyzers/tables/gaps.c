// tracecsv gaps: the devices' longest idle gaps, or all of them summed by cause.
#include "analyzers/classify/kernel_names.h"
#include "analyzers/tables/replay.h"

static const Column CAUSE_COLUMNS[CAUSE_COLUMN_COUNT] = {{"cause", COLUMN_TEXT, SHOWN},
                                                         {"gaps", COLUMN_COUNT, SHOWN},
                                                         {"idle_us", COLUMN_TIME, SHOWN},
                                                         {"idle_pct", COLUMN_PERCENT, SHOWN}};

static bool plan_gaps(const Query *query, Plan *plan, Error *error) {
  Split split;
  if (!split_parse(query->by, (const char *[]){"cause", NULL}, &split, error))
    return false;
  if (query->by)
    plan_rows(query, (Grouping){ROWS_OF_GAPS, split.dimensions, .depth = split.stack_frames}, plan);
  else
    plan->records |= RECORD_BIT(RECORDS_OF_GAPS);
  return query->by || !query->per_step || fail(error, "--per-step is for sums; add --by cause");
}

// Both columns are shortened together, so that a kernel has one name.
static void shorten_kernels(Table *gaps) {
  Table names = {0};
  table_add_columns(&names, &GAP_COLUMNS[GAP_AFTER], 2);
  for (size_t i = 0; i < 2 * gaps->row_count; i++) {
    const char *name = table_row(gaps, i / 2)[GAP_AFTER + i % 2].text;
    table_add_row(&names)[0] = table_text(&names, name ? name : "");
  }
  fill_short_names(&names, 0, 1);
  for (size_t i = 0; i < 2 * gaps->row_count; i++) {
    Cell *cell = &table_row(gaps, i / 2)[GAP_AFTER + i % 2];
    *cell = table_text(gaps, cell->text ? table_row(&names, i)[1].text : NULL);
  }
  table_free(&names);
}

static void list_gaps(const Tabulation *job) {
  copy_records(job->summary, RECORDS_OF_GAPS, job->table);
  shorten_kernels(job->table);
  table_sort(job->table, &(SortKey){GAP_IDLE, true}, 1);
  if (job->table->row_count >= MOST_GAPS)
    notes_add(job->notes, "these are the %d longest gaps of each trace; --by cause sums them all", MOST_GAPS);
}

static void sum_gaps(const Tabulation *job) {
  Breakdown *breakdown = job->breakdowns;
  Table *table = job->table;
  int64_t *shares = shares_of_wall_time(breakdown);
  divide_by_steps(job, breakdown);
  table_add_columns(table, CAUSE_COLUMNS, CAUSE_COLUMN_COUNT);
  add_dimension_columns(table, &breakdown->grouping.by, 0);
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    RowKey key = breakdown_key(breakdown, i);
    Cell *row = table_add_row(table);
    row[CAUSE_NAME] = table_text(table, key.name);
    row[CAUSE_GAPS].number = breakdown->rows.items[i].figures[FIGURE_CALLS];
    row[CAUSE_IDLE].number = breakdown->rows.items[i].figures[FIGURE_WALL];
    row[CAUSE_SHARE].number = shares[i];
    set_dimension_cells(table, row + CAUSE_COLUMN_COUNT, &breakdown->grouping.by, 0, &key);
  }
  free(shares);
  table->weight = CAUSE_COLUMNS[CAUSE_IDLE].name;
  table_sort(table, (SortKey[]){{CAUSE_IDLE, true}, {CAUSE_NAME, false}}, 2);
}

static bool tabulate(const Tabulation *job, Error *error) {
  if (!require_device(job->summary, error))
    return false;
  (job->query->by ? sum_gaps : list_gaps)(job);
  return true;
}

const Tabulator GAPS_TABLE = {plan_gaps, tabulate};
