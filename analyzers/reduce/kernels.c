// Counts device work by name, with how it was launched.
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/selection.h"

static void note_settings(Breakdown *breakdown, Row *row, const Trace *trace, size_t event) {
  const Events *device = &trace->device;
  row_offer_settings(breakdown, row,
                     &(LaunchSettings){.duration = device->duration[event],
                                       .registers = events_arg(device, ARG_REGISTERS, event),
                                       .shared_memory = events_arg(device, ARG_SHARED_MEMORY, event),
                                       .occupancy = events_arg(device, ARG_OCCUPANCY, event),
                                       .grid = trace_arg_text(trace, device, ARG_GRID, event),
                                       .block = trace_arg_text(trace, device, ARG_BLOCK, event)});
}

bool count_kernels(RowFinder *finder, Error *error) {
  (void)error;
  const Trace *trace = finder->timeline->trace;
  const Events *host = &trace->host, *device = &trace->device;
  const Launches *launches = timeline_launches(finder->timeline);
  const bool *selected = timeline_selection(finder->timeline)->device_events;
  for (uint32_t event = 0; event < device->count; event++) {
    if (!is_selected(selected, event))
      continue;
    uint32_t launch = launches->launch[event];
    Subject subject = subject_of_work(finder, event, launch_site(launches, event));
    subject.op = launches->owner[event];
    Row *row =
        row_finder_row(finder, row_finder_find(finder, device->kind[event], device->name[event], subject));
    add_recorded(&row->figures[FIGURE_CALLS], COUNT_UNIT);
    add_recorded(&row->figures[FIGURE_DEVICE_TOTAL], device->duration[event]);
    add_recorded(&row->figures[FIGURE_COPIED_BYTES], events_arg(device, ARG_BYTES, event));
    if (launch != NONE)
      add_recorded(&row->figures[FIGURE_LAUNCH_DELAY],
                   max_i64(0, device->start[event] - events_end(host, launch)));
    if (finder->breakdown->grouping.details & WITH_LAUNCH_SETTINGS)
      note_settings(finder->breakdown, row, trace, event);
  }
  return true;
}
