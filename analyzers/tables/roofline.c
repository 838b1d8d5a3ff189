// tracecsv roofline: the arithmetic and bandwidth that each op reached, by shapes and dtype.
#include "analyzers/tables/tables.h"

enum { NAME, SHAPES, DTYPE, CALLS, TIME, FLOPS, BYTES, TFLOPS, GBPS, INTENSITY, ROOF, BOUND };

static const Column COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},        {"input_shapes", COLUMN_TEXT, SHOWN},
    {"dtype", COLUMN_TEXT, SHOWN},       {"calls", COLUMN_COUNT, SHOWN},
    {"time_us", COLUMN_TIME, SHOWN},     {"flops", COLUMN_HUGE, MINOR},
    {"bytes", COLUMN_HUGE, MINOR},       {"tflops_per_s", COLUMN_RATIO, SHOWN},
    {"gb_per_s", COLUMN_RATIO, SHOWN},   {"flops_per_byte", COLUMN_RATIO, MINOR},
    {"roof_pct", COLUMN_PERCENT, SHOWN}, {"bound", COLUMN_TEXT, SHOWN},
};

static const Dimensions OWN_DIMENSIONS = {{BY_SHAPE, BY_DTYPE}, 2};

static bool plan_roofline(const Query *query, Plan *plan, Error *error) {
  Split split;
  if (!split_parse(query->by, (const char *[]){"name", NULL}, &split, error))
    return false;
  Grouping grouping = {ROWS_OF_COSTS, OWN_DIMENSIONS, .depth = split.stack_frames};
  dimensions_add_all(&grouping.by, &split.dimensions);
  plan_rows(query, grouping, plan);
  return true;
}

static int64_t time_of(const Row *row) {
  int64_t time = row->figures[FIGURE_DEVICE_TOTAL];
  add_recorded(&time, row->figures[FIGURE_CPU_TOTAL]);
  return time;
}

static void set_rates(Cell *cells, const Row *row, const Query *query) {
  double tflops = row->flops / (double)time_of(row) / 1000, gbps = row->traffic / (double)time_of(row);
  cells[TFLOPS].number = fixed_point(tflops, 1000);
  cells[GBPS].number = fixed_point(gbps, 1000);
  cells[INTENSITY].number = fixed_point(row->flops / row->traffic, 1000);
  double of_compute = query->peak_tflops > 0 ? tflops / query->peak_tflops : 0;
  double of_memory = query->peak_gbps > 0 ? gbps / query->peak_gbps : 0;
  if ((query->peak_tflops > 0 || query->peak_gbps > 0) && !isnan(of_compute + of_memory)) {
    cells[ROOF].number = fixed_point(fmax(of_compute, of_memory), 10000);
    if (query->peak_tflops > 0 && query->peak_gbps > 0)
      cells[BOUND].text = of_compute > of_memory ? "compute" : "memory";
  }
}

static bool tabulate(const Tabulation *job, Error *error) {
  (void)error;
  Breakdown *breakdown = job->breakdowns;
  Table *table = job->table;
  size_t own_columns = job->query->peak_tflops > 0 || job->query->peak_gbps > 0 ? COUNT_OF(COLUMNS) : ROOF;
  table_add_columns(table, COLUMNS, own_columns);
  add_dimension_columns(table, &breakdown->grouping.by, OWN_DIMENSIONS.count);
  table->weight = COLUMNS[TIME].name;
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    RowKey key = breakdown_key(breakdown, i);
    Cell *cells = table_add_row(table);
    cells[NAME] = table_text(table, key.name);
    set_dimension_cells(table, cells + SHAPES, &OWN_DIMENSIONS, 0, &key);
    set_dimension_cells(table, cells + own_columns, &breakdown->grouping.by, OWN_DIMENSIONS.count, &key);
    set_rates(cells, &breakdown->rows.items[i], job->query);
  }
  divide_by_steps(job, breakdown);
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    const Row *row = &breakdown->rows.items[i];
    Cell *cells = table_row(table, i);
    cells[CALLS].number = row->figures[FIGURE_CALLS];
    cells[TIME].number = time_of(row);
    cells[FLOPS].real = row->flops;
    cells[BYTES].real = row->traffic;
  }
  table_sort(table, (SortKey[]){{TIME, true}, {NAME, false}, {SHAPES, false}, {DTYPE, false}}, 4);
  return true;
}

const Tabulator ROOFLINE_TABLE = {plan_roofline, tabulate};
