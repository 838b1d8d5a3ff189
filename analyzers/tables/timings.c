// tracecsv timings: one row for each name, from traces, printed tables and timings CSVs.
#include "analyzers/classify/kernel_names.h"
#include "analyzers/tables/durations.h"
#include "analyzers/tables/tables.h"
#include "base/sort.h"

static bool plan_timings(const Query *query, Plan *plan, Error *error) {
  Split split;
  if (!split_parse(query->by, (const char *[]){"name", NULL}, &split, error))
    return false;
  Grouping grouping = {ROWS_OF_EVENTS, split.dimensions, .depth = split.stack_frames, .details = WITH_MEMORY,
                       .keeps_splits_of_tables = !query->by};
  if (query_names_column(query, FIGURE_COLUMNS[FIGURE_WALL].name))
    grouping.details |= WITH_WALL;
  if (query_names_column(query, "flops"))
    grouping.details |= WITH_FLOPS;
  for (Figure figure = FIGURE_MIN; figure <= FIGURE_STDDEV; figure++)
    if (query_names_column(query, FIGURE_COLUMNS[figure].name))
      grouping.details |= WITH_DURATIONS;
  plan_rows(query, grouping, plan);
  return true;
}

static void derive_statistics(Row *row) {
  if (row->trace_parts == 0)
    return;
  Spread spread = {BLANK, BLANK, BLANK, BLANK, BLANK, BLANK};
  if (row->durations.count > 0 && row->table_parts == 0)
    spread = spread_of(row->durations.items, row->durations.count);
  row->figures[FIGURE_MIN] = spread.min;
  row->figures[FIGURE_MEDIAN] = spread.median;
  row->figures[FIGURE_P95] = spread.p95;
  row->figures[FIGURE_MAX] = spread.max;
  row->figures[FIGURE_STDDEV] = spread.stddev;
}

// A lone table's averages and shares stand as it gives them: it may be rounded, or lack rows.
static void derive_ratios(const Breakdown *breakdown, Row *row, bool has_table_number) {
  int64_t *figures = row->figures;
  bool is_given = row->trace_parts == 0 && row->table_parts == 1;
  bool shares_are_given = row->trace_parts == 0 && (breakdown->sources == 1 || has_table_number);
  if (!is_given || figures[FIGURE_CPU_AVG] == BLANK)
    figures[FIGURE_CPU_AVG] = scaled(figures[FIGURE_CPU_TOTAL], COUNT_UNIT, figures[FIGURE_CALLS]);
  if (!is_given || figures[FIGURE_DEVICE_AVG] == BLANK)
    figures[FIGURE_DEVICE_AVG] = scaled(figures[FIGURE_DEVICE_TOTAL], COUNT_UNIT, figures[FIGURE_CALLS]);
  if (!shares_are_given) {
    figures[FIGURE_SELF_CPU_PCT] = percent_of(figures[FIGURE_SELF_CPU], breakdown->totals.self_cpu);
    figures[FIGURE_SELF_DEVICE_PCT] = percent_of(figures[FIGURE_SELF_DEVICE], breakdown->totals.device);
  }
}

static void complete_row(Breakdown *breakdown, size_t position, Notes *notes) {
  Row *row = &breakdown->rows.items[position];
  bool is_unknown = breakdown_row_is_unknown(breakdown, row);
  if (is_unknown)
    notes_add(notes, "rows that a cut table lacks are unknown there, so their sums are blank");
  bool is_sum = row->trace_parts + row->table_parts > 1;
  unsigned unknown = is_unknown ? ~0U : is_sum ? breakdown->absent_figures : 0;
  derive_statistics(row);
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    if (unknown & FIGURE_BIT(figure))
      row->figures[figure] = BLANK;
  row->flops = unknown & FLOPS_BIT ? NAN : row->flops;
  derive_ratios(breakdown, row, breakdown_key(breakdown, position).values[BY_TABLE]);
}

static void add_columns(Table *table, const Breakdown *breakdown) {
  table_add_columns(table, (Column[]){{"name", COLUMN_TEXT, SHOWN}, {"kind", COLUMN_TEXT, SHOWN}}, 2);
  add_dimension_columns(table, &breakdown->grouping.by, 0);
  unsigned shown_extras = breakdown->given_extras;
  for (Figure figure = 0; figure < TIMINGS_FIGURE_COUNT; figure++) {
    table_add_columns(table, &FIGURE_COLUMNS[figure], 1);
    if (shown_extras & FIGURE_BIT(figure))
      vec_last(&table->columns).visibility = SHOWN;
  }
  table_add_columns(table,
                    (Column[]){{"short_name", COLUMN_TEXT, EXTRA},
                               {"flops", COLUMN_HUGE, shown_extras & FLOPS_BIT ? SHOWN : EXTRA}},
                    2);
}

static void sort(Table *table, const Dimensions *by) {
  size_t first_figure = TIMINGS_FIRST_FIGURE + by->count;
  Vec(SortKey) order = {0};
  for (size_t i = 0; i < by->count; i++)
    if (by->items[i] == BY_TABLE)
      vec_push(&order, (SortKey){TIMINGS_FIRST_FIGURE + i, false});
  vec_push(&order, (SortKey){first_figure + FIGURE_CPU_TOTAL, true});
  vec_push(&order, (SortKey){first_figure + FIGURE_DEVICE_TOTAL, true});
  for (size_t column = TIMINGS_NAME; column < first_figure; column++)
    vec_push(&order, (SortKey){column, false});
  table_sort(table, order.items, order.count);
  vec_free(&order);
}

// Rows go by what they hold themselves, on the host or the device. A step holds only the time between its
// ops.
static void lead_with_own_time(const Tabulation *job, size_t first_figure, int64_t host_time) {
  enum { WORTH_A_NOTE = 1000 }; // hundredths of a percent
  Table *table = job->table;
  int64_t *order_by = NEW_ARRAY(int64_t, table->row_count), between_ops = 0;
  for (size_t i = 0; i < table->row_count; i++) {
    const Cell *row = table_row(table, i), *figures = row + first_figure;
    bool is_step = compare_text(row[TIMINGS_NAME].text, STEP_ROW) == 0;
    order_by[i] =
        is_step ? 0 : -or_zero(max_i64(figures[FIGURE_SELF_CPU].number, figures[FIGURE_SELF_DEVICE].number));
    add_recorded(&between_ops, is_step ? figures[FIGURE_SELF_CPU].number : 0);
  }
  uint32_t *rows = rows_in_order(table->row_count);
  sort_rows_by(rows, table->row_count, order_by);
  table_reorder(table, rows);
  if (percent_of(between_ops, host_time) >= WORTH_A_NOTE)
    notes_add(job->notes,
              "%.0f%% of the host's time is between ops, as in Python code; its row, further down, is %s",
              (double)percent_of(between_ops, host_time) / 100, STEP_ROW);
  free(rows);
  free(order_by);
}

static bool tabulate(const Tabulation *job, Error *error) {
  (void)error;
  Breakdown *breakdown = job->breakdowns;
  const Dimensions *by = &breakdown->grouping.by;
  Table *table = job->table;
  for (size_t i = 0; i < breakdown->rows.count; i++)
    complete_row(breakdown, i, job->notes);
  divide_by_steps(job, breakdown);
  add_columns(table, breakdown);
  size_t first_figure = TIMINGS_FIRST_FIGURE + by->count, short_name = first_figure + TIMINGS_FIGURE_COUNT;
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    RowKey key = breakdown_key(breakdown, i);
    Cell *cells = table_add_row(table);
    cells[TIMINGS_NAME] = table_text(table, key.name);
    cells[TIMINGS_KIND].text = KIND_NAMES[key.kind];
    set_dimension_cells(table, cells + TIMINGS_FIRST_FIGURE, by, 0, &key);
    for (Figure figure = 0; figure < TIMINGS_FIGURE_COUNT; figure++)
      cells[first_figure + figure].number = breakdown->rows.items[i].figures[figure];
    cells[short_name + 1].real = breakdown->rows.items[i].flops;
  }
  if (query_names_column(job->query, "short_name"))
    fill_short_names(table, TIMINGS_NAME, short_name);
  table->weight = FIGURE_COLUMNS[FIGURE_SELF_CPU].name;
  TimingTotals totals = breakdown->totals;
  breakdown_free(breakdown); // before the sort, which needs as much memory again
  breakdown->totals = totals;
  sort(table, by);
  if (job->query->is_for_reading && !job->query->sort && !dimensions_contain(by, BY_TABLE))
    lead_with_own_time(job, first_figure, totals.self_cpu);
  return true;
}

const Tabulator TIMINGS_TABLE = {plan_timings, tabulate};
