// tracecsv roofline: the arithmetic and bandwidth that each op reached, by shapes and dtype.
#include "analyzers/tables/utilization.h"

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

// With only one peak known, the roof is that one.
static void set_roof(Cell *cells, const Breakdown *costs, size_t position, const Peaks *peaks) {
  const Row *row = &costs->rows.items[position];
  bool has_compute_peak = peaks->tflops[PRECISION_FP32] > 0, has_memory_peak = peaks->gbps > 0;
  double computing = has_compute_peak ? cost_row_compute_time(costs, position, peaks) : 0,
         moving = has_memory_peak ? peak_memory_time(peaks, row->traffic) : 0;
  if (isnan(computing + moving))
    return;
  cells[ROOF].number = fixed_point(fmax(computing, moving) / (double)cost_row_time(row), 10000);
  if (has_compute_peak && has_memory_peak)
    cells[BOUND].text = computing > moving ? "compute" : "memory";
}

static void set_rates(Cell *cells, const Row *row) {
  double time = (double)cost_row_time(row);
  cells[TFLOPS].number = fixed_point(row->flops / time / 1000, 1000);
  cells[GBPS].number = fixed_point(row->traffic / time, 1000);
  cells[INTENSITY].number = fixed_point(row->flops / row->traffic, 1000);
}

static bool tabulate(const Tabulation *job, Error *error) {
  (void)error;
  Breakdown *breakdown = job->breakdowns;
  Table *table = job->table;
  Peaks peaks = utilization_peaks(job);
  note_unknown_costs(breakdown, job->notes);
  bool has_roof = peaks.tflops[PRECISION_FP32] > 0 || peaks.gbps > 0;
  size_t own_columns = has_roof ? COUNT_OF(COLUMNS) : ROOF;
  table_add_columns(table, COLUMNS, own_columns);
  add_dimension_columns(table, &breakdown->grouping.by, OWN_DIMENSIONS.count);
  table->weight = COLUMNS[TIME].name;
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    RowKey key = breakdown_key(breakdown, i);
    Cell *cells = table_add_row(table);
    cells[NAME] = table_text(table, key.name);
    set_dimension_cells(table, cells + SHAPES, &OWN_DIMENSIONS, 0, &key);
    set_dimension_cells(table, cells + own_columns, &breakdown->grouping.by, OWN_DIMENSIONS.count, &key);
    set_rates(cells, &breakdown->rows.items[i]);
    if (has_roof)
      set_roof(cells, breakdown, i, &peaks);
  }
  divide_by_steps(job, breakdown);
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    const Row *row = &breakdown->rows.items[i];
    Cell *cells = table_row(table, i);
    cells[CALLS].number = row->figures[FIGURE_CALLS];
    cells[TIME].number = cost_row_time(row);
    cells[FLOPS].real = row->flops;
    cells[BYTES].real = row->traffic;
  }
  table_sort(table, (SortKey[]){{TIME, true}, {NAME, false}, {SHAPES, false}, {DTYPE, false}}, 4);
  return true;
}

const Tabulator ROOFLINE_TABLE = {plan_roofline, tabulate};
