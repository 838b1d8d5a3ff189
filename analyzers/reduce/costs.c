// Counts each op's time beside the arithmetic and memory traffic that its shapes call for.
#include "analyzers/timeline/costs.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"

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

bool count_costs(RowFinder *finder, Error *error) {
  (void)error;
  Timeline *timeline = finder->timeline;
  const Events *host = &timeline->trace->host;
  const bool *selected = timeline_selection(timeline)->spans;
  const SpanCosts *costs = timeline_costs(timeline);
  int64_t *time = time_by_span(timeline, costs);
  Figure figure = timeline->trace->device.count > 0 ? FIGURE_DEVICE_TOTAL : FIGURE_CPU_TOTAL;
  for (uint32_t span = 0; span < host->count; span++) {
    if (time[span] == 0 || costs->call[span] == NONE || !is_selected(selected, span))
      continue;
    // A call may also stand around the one that does the work, with no cost of its own. Those get another
    // row.
    bool is_known = costs->covered_by[span] == span;
    uint32_t variant = row_finder_variant(finder, subject_of_span(finder, span)),
             item = 2 * host->name[span] + is_known, position = row_finder_recall(finder, variant, item);
    if (position == NONE)
      position =
          row_finder_add(finder, variant, item,
                         (RowKey){finder->names->label[host->name[span]], KIND_OP, .occurrence = is_known});
    Row *row = row_finder_row(finder, position);
    add_recorded(&row->figures[FIGURE_CALLS], COUNT_UNIT);
    add_recorded(&row->figures[figure], time[span]);
    if (is_known) {
      add_known(&row->flops, costs->calls.items[costs->call[span]].cost.flops);
      add_known(&row->traffic, costs->calls.items[costs->call[span]].cost.bytes);
    }
  }
  free(time);
  return true;
}
