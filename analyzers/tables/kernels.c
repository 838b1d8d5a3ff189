// tracecsv kernels: one row for each kernel, copy or memset and the op that launched it, or for each class.
#include "analyzers/classify/kernel_names.h"
#include "analyzers/tables/tables.h"

static const Column COLUMNS[] = {
    {"name", COLUMN_TEXT, MINOR},
    {"short_name", COLUMN_TEXT, SHOWN},
    {"class", COLUMN_TEXT, SHOWN},
    {"op", COLUMN_TEXT, SHOWN},
    {"calls", COLUMN_COUNT, SHOWN},
    {"device_total_us", COLUMN_TIME, SHOWN},
    {"device_avg_us", COLUMN_TIME, SHOWN},
    {"launch_delay_us", COLUMN_TIME, MINOR},
    {"kind", COLUMN_TEXT, EXTRA},
    {"grid", COLUMN_TEXT, EXTRA},
    {"block", COLUMN_TEXT, EXTRA},
    {"registers", COLUMN_INTEGER, EXTRA},
    {"shared_memory", COLUMN_INTEGER, EXTRA},
    {"occupancy", COLUMN_INTEGER, EXTRA},
    {"bytes", COLUMN_INTEGER, EXTRA},
    {"bandwidth", COLUMN_RATIO, EXTRA},
};

// The dimensions that a row of a kernel always has, in columns of their own.
static const Dimensions OWN_DIMENSIONS = {{BY_OP, BY_CLASS}, 2};

static bool plan_kernels(const Query *query, Plan *plan, Error *error) {
  Split split;
  if (!split_parse(query->by, (const char *[]){"name", NULL}, &split, error))
    return false;
  Grouping grouping = {ROWS_OF_KERNELS, OWN_DIMENSIONS, .depth = split.stack_frames};
  if (!split.own_words && dimensions_contain(&split.dimensions, BY_CLASS))
    grouping.by = (Dimensions){{BY_CLASS}, 1};
  dimensions_add_all(&grouping.by, &split.dimensions);
  for (size_t column = KERNELS_GRID; column <= KERNELS_OCCUPANCY; column++)
    if (query_names_column(query, COLUMNS[column].name))
      grouping.details |= WITH_LAUNCH_SETTINGS;
  plan_rows(query, grouping, plan);
  return true;
}

static void set_settings(Table *table, Cell *cells, const LaunchSettings *settings) {
  cells[KERNELS_GRID] = table_text(table, settings->grid);
  cells[KERNELS_BLOCK] = table_text(table, settings->block);
  cells[KERNELS_REGISTERS].number = settings->registers;
  cells[KERNELS_SHARED_MEMORY].number = settings->shared_memory;
  cells[KERNELS_OCCUPANCY].number = settings->occupancy;
}

// All but the sums, which may yet be divided by the steps.
static void add_row(Table *table, const Breakdown *breakdown, size_t position) {
  RowKey key = breakdown_key(breakdown, position);
  const Row *row = &breakdown->rows.items[position];
  int64_t calls = row->figures[FIGURE_CALLS], time = row->figures[FIGURE_DEVICE_TOTAL];
  Cell *cells = table_add_row(table);
  cells[KERNELS_NAME] = table_text(table, key.name);
  cells[KERNELS_KIND].text = KIND_NAMES[key.kind];
  cells[KERNELS_OP] = table_text(table, key.values[BY_OP]);
  cells[KERNELS_CLASS] = table_text(table, key.values[BY_CLASS]);
  cells[KERNELS_AVERAGE].number = scaled(time, COUNT_UNIT, calls);
  cells[KERNELS_DELAY].number = scaled(row->figures[FIGURE_LAUNCH_DELAY], COUNT_UNIT, calls);
  // Bytes a nanosecond are GB/s.
  cells[KERNELS_BANDWIDTH].number = scaled(row->figures[FIGURE_COPIED_BYTES], 1000, time);
  if (row->settings)
    set_settings(table, cells, row->settings);
  set_dimension_cells(table, cells + COUNT_OF(COLUMNS), &breakdown->grouping.by, OWN_DIMENSIONS.count, &key);
}

static void tabulate_kernels(const Tabulation *job) {
  Breakdown *breakdown = job->breakdowns;
  Table *table = job->table;
  table_add_columns(table, COLUMNS, COUNT_OF(COLUMNS));
  add_dimension_columns(table, &breakdown->grouping.by, OWN_DIMENSIONS.count);
  table->weight = COLUMNS[KERNELS_TOTAL].name;
  for (size_t i = 0; i < breakdown->rows.count; i++)
    add_row(table, breakdown, i);
  divide_by_steps(job, breakdown);
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    const int64_t *figures = breakdown->rows.items[i].figures;
    Cell *cells = table_row(table, i);
    cells[KERNELS_CALLS].number = figures[FIGURE_CALLS];
    cells[KERNELS_TOTAL].number = figures[FIGURE_DEVICE_TOTAL];
    cells[KERNELS_BYTES].number = figures[FIGURE_COPIED_BYTES];
  }
  fill_short_names(table, KERNELS_NAME, KERNELS_SHORT_NAME);
  table_sort(table, (SortKey[]){{KERNELS_TOTAL, true}, {KERNELS_NAME, false}, {KERNELS_OP, false}}, 3);
}

enum { CLASSES_CALLS, CLASSES_TOTAL, CLASSES_SHARE };

// The dimensions stand first.
static void tabulate_classes(const Tabulation *job) {
  static const Column FIGURES[] = {{"calls", COLUMN_COUNT, SHOWN},
                                   {"device_total_us", COLUMN_TIME, SHOWN},
                                   {"device_pct", COLUMN_PERCENT, SHOWN}};
  const Breakdown *kernels = job->breakdowns;
  const Dimensions *by = &kernels->grouping.by;
  Breakdown classes = {.grouping = kernels->grouping};
  vec_reserve(&classes.rows, 1);
  int64_t whole = 0;
  for (size_t i = 0; i < kernels->rows.count; i++) {
    RowKey key = breakdown_key(kernels, i);
    key.name = NULL;
    key.kind = KIND_KERNEL;
    breakdown_add_part(&classes, breakdown_row(&classes, &key), &kernels->rows.items[i]);
  }
  divide_by_steps(job, &classes);
  for (size_t i = 0; i < classes.rows.count; i++)
    add_to(&whole, or_zero(classes.rows.items[i].figures[FIGURE_DEVICE_TOTAL]));
  Table *table = job->table;
  add_dimension_columns(table, by, 0);
  table_add_columns(table, FIGURES, COUNT_OF(FIGURES));
  table->weight = FIGURES[CLASSES_TOTAL].name;
  for (size_t i = 0; i < classes.rows.count; i++) {
    RowKey key = breakdown_key(&classes, i);
    const int64_t *figures = classes.rows.items[i].figures;
    Cell *cells = table_add_row(table);
    set_dimension_cells(table, cells, by, 0, &key);
    cells[by->count + CLASSES_CALLS].number = figures[FIGURE_CALLS];
    cells[by->count + CLASSES_TOTAL].number = figures[FIGURE_DEVICE_TOTAL];
    cells[by->count + CLASSES_SHARE].number = percent_of(figures[FIGURE_DEVICE_TOTAL], whole);
  }
  table_sort(table, (SortKey[]){{by->count + CLASSES_TOTAL, true}, {0, false}}, 2);
  breakdown_free(&classes);
}

static bool tabulate(const Tabulation *job, Error *error) {
  if (job->breakdowns->grouping.by.items[0] == BY_CLASS)
    tabulate_classes(job);
  else
    tabulate_kernels(job);
  return require_device(job->summary, error);
}

const Tabulator KERNELS_TABLE = {plan_kernels, tabulate};
