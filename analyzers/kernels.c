// tracecsv kernels: one row for each kernel, copy or memset and the op that launched it.
#include "analyzers/analysis.h"
#include "analyzers/classify/kernel_names.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/selection.h"

enum {
  NAME,
  SHORT_NAME,
  CLASS,
  OP,
  CALLS,
  TOTAL,
  AVERAGE,
  DELAY,
  KIND,
  GRID,
  BLOCK,
  REGISTERS,
  SHARED_MEMORY,
  OCCUPANCY,
  BYTES,
  BANDWIDTH
};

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

// The launch settings shown are those of a row's longest call.
typedef Vec(int64_t) LongestCalls;

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  static const Arg ARGS[] = {ARG_GRID, ARG_BLOCK, ARG_REGISTERS, ARG_SHARED_MEMORY, ARG_OCCUPANCY};
  (void)error;
  table_add_columns(&analysis->table, COLUMNS, COUNT_OF(COLUMNS));
  analysis->table.weight = COLUMNS[TOTAL].name;
  needs->args |= ARG_BIT(ARG_BYTES);
  for (size_t i = 0; i < COUNT_OF(ARGS); i++)
    if (query_names_column(&analysis->query, COLUMNS[GRID + i].name))
      needs->args |= ARG_BIT(ARGS[i]);
  return true;
}

static uint32_t find_row(Analysis *analysis, const char *name, Kind kind, const char *op) {
  Table *table = &analysis->table;
  const char *key[] = {table_text(table, name).text, KIND_NAMES[kind], table_text(table, op).text};
  Cell *row = analysis_row(analysis, key, sizeof key);
  row[NAME].text = key[0];
  row[KIND].text = key[1];
  row[OP].text = key[2];
  row[CLASS].text = kernel_class(name, kind, starts_with(op, "aten::") ? op : NULL);
  return (uint32_t)((size_t)(row - table->cells.items) / table->columns.count);
}

static void note_settings(Table *table, Cell *row, const Trace *trace, size_t event) {
  const Events *device = &trace->device;
  row[GRID] = table_text(table, trace_arg_text(trace, device, ARG_GRID, event));
  row[BLOCK] = table_text(table, trace_arg_text(trace, device, ARG_BLOCK, event));
  row[REGISTERS].number = events_arg(device, ARG_REGISTERS, event);
  row[SHARED_MEMORY].number = events_arg(device, ARG_SHARED_MEMORY, event);
  row[OCCUPANCY].number = events_arg(device, ARG_OCCUPANCY, event);
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  (void)error;
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host, *device = &trace->device;
  const Launches *launches = timeline_launches(timeline);
  const Names *names = timeline_names(timeline);
  const bool *selected = timeline_selection(timeline)->device_events;
  LongestCalls *longest = analysis->state;
  Pool index = {0};
  Vec(uint32_t) rows = {0};
  for (size_t event = 0; event < device->count; event++) {
    if (!is_selected(selected, event))
      continue;
    uint32_t launch = launches->launch[event],
             op = launch == NONE ? NONE : host->name[launches->owner[event]];
    uint32_t key[] = {device->name[event], device->kind[event], op},
             id = pool_intern(&index, key, sizeof key);
    vec_extend(
        &rows, id + 1,
        find_row(analysis, names->label[key[0]], key[1], op == NONE ? UNATTRIBUTED : names->label[op]));
    vec_extend(longest, analysis->table.row_count, -1);
    Cell *row = table_row(&analysis->table, rows.items[id]);
    add_recorded(&row[CALLS].number, COUNT_UNIT);
    add_recorded(&row[TOTAL].number, device->duration[event]);
    add_recorded(&row[BYTES].number, events_arg(device, ARG_BYTES, event));
    if (launch != NONE)
      add_recorded(&row[DELAY].number, max_i64(0, device->start[event] - events_end(host, launch)));
    if (device->duration[event] > longest->items[rows.items[id]]) {
      longest->items[rows.items[id]] = device->duration[event];
      note_settings(&analysis->table, row, trace, event);
    }
  }
  pool_free(&index);
  vec_free(&rows);
  return true;
}

static bool finish(Analysis *analysis, Error *error) {
  Table *table = &analysis->table;
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    row[AVERAGE].number = scaled(row[TOTAL].number, COUNT_UNIT, row[CALLS].number);
    row[DELAY].number = scaled(row[DELAY].number, COUNT_UNIT, row[CALLS].number);
    row[BANDWIDTH].number = scaled(row[BYTES].number, 1000, row[TOTAL].number); // bytes a nanosecond are GB/s
  }
  analysis_divide_by_steps(analysis, CALLS, TOTAL);
  analysis_divide_by_steps(analysis, BYTES, BYTES);
  fill_short_names(table, NAME, SHORT_NAME);
  table_sort(table, (SortKey[]){{TOTAL, true}, {NAME, false}, {OP, false}}, 3);
  return analysis_require_device(analysis, error);
}

static void release(void *state) {
  vec_free((LongestCalls *)state);
}

const Analyzer KERNELS_ANALYZER = {sizeof(LongestCalls), start, add_trace, .finish = finish,
                                   .release = release};
