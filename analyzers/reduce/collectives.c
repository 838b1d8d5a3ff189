// A record for this rank's part in each collective.
#include "analyzers/classify/kernel_classes.h"
#include "analyzers/cost/op_cost.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/selection.h"

void collective_records_needs(TraceNeeds *needs) {
  needs->args |= ARG_BIT(ARG_COLLECTIVE) | ARG_BIT(ARG_GROUP) | ARG_BIT(ARG_GROUP_RANKS) |
                 ARG_BIT(ARG_DTYPE) | ARG_BIT(ARG_ELEMENTS_IN) | ARG_BIT(ARG_ELEMENTS_OUT);
}

// Ranks launch their collectives in one order, though streams may run them in another. A kernel with no
// launch is left from the warm-up, which not every rank's trace has caught.
static Rows kernels_in_launch_order(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const uint8_t *type = timeline_activity(timeline)->type;
  const uint32_t *launch = timeline_launches(timeline)->launch;
  const bool *selected = timeline_selection(timeline)->device_events;
  int64_t *launched = NEW_ZEROED(int64_t, trace->device.count);
  Rows with_launch = {0}, without = {0};
  for (uint32_t event = 0; event < trace->device.count; event++) {
    if (type[event] != WORK_COMMUNICATION || !is_selected(selected, event))
      continue;
    if (launch[event] == NONE) {
      vec_push(&without, event);
    } else {
      vec_push(&with_launch, event);
      launched[event] = trace->host.start[launch[event]];
    }
  }
  sort_rows_by(with_launch.items, with_launch.count, launched);
  free(launched);
  if (with_launch.count == 0)
    return without;
  vec_free(&without);
  return with_launch;
}

static const char *name_of(Timeline *timeline, uint32_t event) {
  const Trace *trace = timeline->trace;
  const char *name = trace_arg_text(trace, &trace->device, ARG_COLLECTIVE, event);
  uint32_t owner = timeline_launches(timeline)->owner[event];
  if (!name && owner != NONE &&
      kernel_is_communication(NULL, trace_text(trace, trace->host.name[owner]), KIND_KERNEL))
    name = trace_text(trace, trace->host.name[owner]);
  return name ? name : trace_text(trace, trace->device.name[event]);
}

static int64_t bytes_of(const Trace *trace, uint32_t event) {
  const Events *device = &trace->device;
  const char *dtype = trace_arg_text(trace, device, ARG_DTYPE, event);
  double size = dtype ? dtype_size(dtype) : NAN;
  int64_t elements =
      max_i64(events_arg(device, ARG_ELEMENTS_IN, event), events_arg(device, ARG_ELEMENTS_OUT, event));
  return isnan(size) ? BLANK : scaled(elements, (int64_t)size, 1);
}

static int64_t communication_time(Timeline *timeline) {
  const Events *device = &timeline->trace->device;
  const uint8_t *type = timeline_activity(timeline)->type;
  const bool *selected = timeline_selection(timeline)->device_events;
  Rows rows = {0};
  for (uint32_t event = 0; event < device->count; event++)
    if (type[event] == WORK_COMMUNICATION && is_selected(selected, event))
      vec_push(&rows, event);
  int64_t time = activity_communication_time(device, type, rows.items, rows.count);
  vec_free(&rows);
  return time;
}

void add_collective_records(Timeline *timeline, Summary *summary) {
  const Trace *trace = timeline->trace;
  Table *records = &summary->records[RECORDS_OF_COLLECTIVES];
  Rows kernels = kernels_in_launch_order(timeline);
  vec_each (event, &kernels) {
    Cell *record = summary_add_record(summary, RECORDS_OF_COLLECTIVES);
    record[COLLECTIVE_NAME] = table_text(records, name_of(timeline, *event));
    record[COLLECTIVE_GROUP] = table_text(records, trace_arg_text(trace, &trace->device, ARG_GROUP, *event));
    record[COLLECTIVE_MEMBERS] =
        table_text(records, trace_arg_text(trace, &trace->device, ARG_GROUP_RANKS, *event));
    record[COLLECTIVE_BYTES].number = bytes_of(trace, *event);
    record[COLLECTIVE_DURATION].number = trace->device.duration[*event];
  }
  vec_free(&kernels);
  if (trace->device.count > 0)
    vec_last(&summary->traces).communication = communication_time(timeline);
}
