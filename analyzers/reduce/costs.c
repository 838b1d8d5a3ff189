// Counts each op's time beside the arithmetic and memory traffic that its shapes call for. Device work that
// no op launched has one row. Communication is left out, since it is no arithmetic.
#include "analyzers/timeline/costs.h"
#include "analyzers/classify/kernel_names.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"

typedef struct {
  RowFinder *finder;
  const Trace *trace;
  const SpanCosts *costs;
  // By row of `Trace.host`. A known op takes the time of the ops inside it too.
  int64_t *time;
  uint32_t *main_kernel; // the longest, plus one
} Counter;

static uint32_t payer_of(const Counter *counter, uint32_t span) {
  return span != NONE && counter->costs->covered_by[span] != NONE ? counter->costs->covered_by[span] : span;
}

static void charge_host_time(Counter *counter) {
  const int64_t *self = timeline_nesting(counter->finder->timeline)->self;
  for (uint32_t span = 0; span < counter->trace->host.count; span++)
    add_to(&counter->time[payer_of(counter, span)], self[span]);
}

static void count_work_of_no_op(Counter *counter, uint32_t event, uint32_t launch) {
  RowFinder *finder = counter->finder;
  uint32_t position =
      row_finder_find_special(finder, UNATTRIBUTED_NAME, subject_of_work(finder, event, launch));
  int64_t *figures = row_finder_row(finder, position)->figures;
  add_recorded(&figures[FIGURE_CALLS], COUNT_UNIT);
  add_recorded(&figures[FIGURE_DEVICE_TOTAL], counter->trace->device.duration[event]);
}

static void charge_device_time(Counter *counter) {
  Timeline *timeline = counter->finder->timeline;
  const Events *device = &counter->trace->device;
  const Launches *launches = timeline_launches(timeline);
  const uint8_t *type = timeline_activity(timeline)->type;
  const bool *selected = timeline_selection(timeline)->device_events;
  for (uint32_t event = 0; event < device->count; event++) {
    if (type[event] == WORK_COMMUNICATION || !is_selected(selected, event))
      continue;
    uint32_t span = payer_of(counter, launches->owner[event]);
    if (span == NONE || counter->costs->call[span] == NONE) {
      count_work_of_no_op(counter, event, launch_site(launches, event));
      continue;
    }
    uint32_t *main_kernel = &counter->main_kernel[span];
    if (!*main_kernel || device->duration[event] > device->duration[*main_kernel - 1])
      *main_kernel = event + 1;
    add_to(&counter->time[span], device->duration[event]);
  }
}

static void count_op(Counter *counter, uint32_t span, const bool *is_tf32) {
  RowFinder *finder = counter->finder;
  const Trace *trace = counter->trace;
  Subject subject = subject_of_span(finder, span);
  subject.device_event = counter->main_kernel[span] - 1;
  CostRow type = counter->costs->covered_by[span] != span ? COST_UNKNOWN
                 : subject.device_event != NONE && is_tf32[trace->device.name[subject.device_event]]
                     ? COST_KNOWN_IN_TF32
                     : COST_KNOWN;
  uint32_t name = trace->host.name[span], variant = row_finder_variant(finder, subject),
           item = name * KIND_COUNT + type, position = row_finder_recall(finder, variant, item);
  if (position == NONE)
    position = row_finder_add(finder, variant, item,
                              (RowKey){finder->names->label[name], KIND_OP, .occurrence = type});
  Row *row = row_finder_row(finder, position);
  add_recorded(&row->figures[FIGURE_CALLS], COUNT_UNIT);
  add_recorded(&row->figures[trace->device.count > 0 ? FIGURE_DEVICE_TOTAL : FIGURE_CPU_TOTAL],
               counter->time[span]);
  if (type != COST_UNKNOWN) {
    OpCost cost = counter->costs->calls.items[counter->costs->call[span]].cost;
    add_known(&row->flops, cost.flops);
    add_known(&row->traffic, cost.bytes);
  }
}

bool count_costs(RowFinder *finder, Error *error) {
  (void)error;
  Timeline *timeline = finder->timeline;
  const Trace *trace = timeline->trace;
  Counter counter = {finder, trace, timeline_costs(timeline), NEW_ZEROED(int64_t, trace->host.count),
                     NEW_ZEROED(uint32_t, trace->host.count)};
  if (trace->device.count > 0)
    charge_device_time(&counter);
  else
    charge_host_time(&counter);
  const bool *selected = timeline_selection(timeline)->spans;
  bool *is_tf32 = names_where(trace, kernel_is_tf32);
  for (uint32_t span = 0; span < trace->host.count; span++)
    if (counter.time[span] > 0 && counter.costs->call[span] != NONE && is_selected(selected, span))
      count_op(&counter, span, is_tf32);
  free(is_tf32);
  free(counter.time);
  free(counter.main_kernel);
  return true;
}
