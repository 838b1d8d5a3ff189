// tracecsv roofline: the arithmetic and bandwidth that each op reached, by shapes and dtype.
#include "analyzers/analysis.h"
#include "analyzers/cost/span_costs.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"

enum { NAME, SHAPES, DTYPE, CALLS, TIME, FLOPS, BYTES, TFLOPS, GBPS, INTENSITY, ROOF, BOUND };

static const Column COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},        {"input_shapes", COLUMN_TEXT, SHOWN},
    {"dtype", COLUMN_TEXT, SHOWN},       {"calls", COLUMN_COUNT, SHOWN},
    {"time_us", COLUMN_TIME, SHOWN},     {"flops", COLUMN_HUGE, MINOR},
    {"bytes", COLUMN_HUGE, MINOR},       {"tflops_per_s", COLUMN_RATIO, SHOWN},
    {"gb_per_s", COLUMN_RATIO, SHOWN},   {"flops_per_byte", COLUMN_RATIO, MINOR},
    {"roof_pct", COLUMN_PERCENT, SHOWN}, {"bound", COLUMN_TEXT, SHOWN},
};

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  (void)error;
  bool has_roof = analysis->query.peak_tflops > 0 || analysis->query.peak_gbps > 0;
  table_add_columns(&analysis->table, COLUMNS, has_roof ? COUNT_OF(COLUMNS) : ROOF);
  analysis->table.weight = COLUMNS[TIME].name;
  span_costs_needs(needs);
  return true;
}

// Each op's time: on the device if the trace has one. A known op takes that of the ops inside it too.
static int64_t *time_by_span(Timeline *timeline, const SpanCosts *costs) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const uint32_t *owner = timeline_launches(timeline)->owner;
  const int64_t *self = timeline_nesting(timeline)->self;
  int64_t *time = NEW_ZEROED(int64_t, host->count);
  for (size_t i = 0; i < (device->count ? device->count : host->count); i++) {
    size_t span = device->count ? owner[i] : i;
    if (span != NONE)
      time[costs->covered_by[span] != NONE ? costs->covered_by[span] : span] +=
          device->count ? device->duration[i] : self[i];
  }
  return time;
}

typedef struct {
  int64_t calls, time;
  uint32_t example; // a span
} CallTotal;

static void add_calls(Analysis *analysis, const Trace *trace, CallTotal total, const CallCost *call,
                      bool is_known) {
  Table *table = &analysis->table;
  Cell key[] = {table_text(table, trace_text(trace, trace->host.name[total.example])),
                table_text(table, trace_arg_text(trace, &trace->host, ARG_SHAPES, total.example)),
                table_text(table, *call->dtype ? call->dtype : NULL),
                {.number = is_known}};
  Cell *row = analysis_row(analysis, key, sizeof key);
  if (row[CALLS].number == BLANK)
    row[FLOPS].real = row[BYTES].real = is_known ? 0 : NAN;
  memcpy(row, key, CALLS * sizeof(Cell));
  add_recorded(&row[CALLS].number, total.calls * COUNT_UNIT);
  add_recorded(&row[TIME].number, total.time);
  row[FLOPS].real += call->cost.flops * (double)total.calls;
  row[BYTES].real += call->cost.bytes * (double)total.calls;
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  const Trace *trace = timeline->trace;
  if (!require_shapes(trace, error))
    return false;
  const bool *selected = timeline_selection(timeline)->spans;
  timeline_launches(timeline);
  SpanCosts costs = span_costs(timeline);
  int64_t *time = time_by_span(timeline, &costs);
  // Two for each call: it may also stand around the call that does the work, with no cost of its own.
  CallTotal *totals = NEW_ZEROED(CallTotal, 2 * costs.calls.count);
  for (uint32_t span = 0; span < trace->host.count; span++) {
    if (time[span] == 0 || costs.call[span] == NONE || !is_selected(selected, span))
      continue;
    CallTotal *total = &totals[2 * (size_t)costs.call[span] + (costs.covered_by[span] == span)];
    *total = (CallTotal){total->calls + 1, total->time + time[span], span};
  }
  for (size_t i = 0; i < 2 * costs.calls.count; i++)
    if (totals[i].calls > 0)
      add_calls(analysis, trace, totals[i], &costs.calls.items[i / 2], i % 2);
  free(totals);
  free(time);
  span_costs_free(&costs);
  return true;
}

static bool finish(Analysis *analysis, Error *error) {
  (void)error;
  Table *table = &analysis->table;
  const Query *query = &analysis->query;
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    double tflops = row[FLOPS].real / (double)row[TIME].number / 1000,
           gbps = row[BYTES].real / (double)row[TIME].number;
    row[TFLOPS].number = fixed_point(tflops, 1000);
    row[GBPS].number = fixed_point(gbps, 1000);
    row[INTENSITY].number = fixed_point(row[FLOPS].real / row[BYTES].real, 1000);
    double of_compute = query->peak_tflops > 0 ? tflops / query->peak_tflops : 0;
    double of_memory = query->peak_gbps > 0 ? gbps / query->peak_gbps : 0;
    if (table->columns.count > ROOF && !isnan(of_compute + of_memory)) {
      row[ROOF].number = fixed_point(fmax(of_compute, of_memory), 10000);
      if (query->peak_tflops > 0 && query->peak_gbps > 0)
        row[BOUND].text = of_compute > of_memory ? "compute" : "memory";
    }
  }
  analysis_divide_by_steps(analysis, CALLS, BYTES);
  table_sort(table, (SortKey[]){{TIME, true}, {NAME, false}, {SHAPES, false}, {DTYPE, false}}, 4);
  return true;
}

const Analyzer ROOFLINE_ANALYZER = {.start = start, .add_trace = add_trace, .finish = finish};
