// A record for each device: what it did from its first event to its last, and why it was idle.
#include "analyzers/timeline/devices.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/selection.h"

static const int64_t LONGEST_KERNEL_WAIT = 30000;

// Charges each gap between events to its reason, and returns when the last event ends.
static int64_t explain_gaps(Timeline *timeline, const Rows *events, Cell *row) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const uint32_t *launches = timeline_launches(timeline)->launch;
  row[DEVICE_HOST_WAIT].number = row[DEVICE_KERNEL_WAIT].number = row[DEVICE_OTHER_WAIT].number = 0;
  int64_t busy_until = device->start[events->items[0]];
  for (size_t i = 0; i < events->count;) {
    int64_t gap_start = busy_until, gap_end = device->start[events->items[i]], first_launch = INT64_MAX;
    for (; i < events->count && device->start[events->items[i]] == gap_end; i++) {
      uint32_t launch = launches[events->items[i]];
      first_launch = min_i64(first_launch, launch == NONE ? INT64_MIN : host->start[launch]);
      busy_until = max_i64(busy_until, events_end(device, events->items[i]));
    }
    int64_t gap = max_i64(gap_end - gap_start, 0);
    row[first_launch > gap_start    ? DEVICE_HOST_WAIT
        : gap < LONGEST_KERNEL_WAIT ? DEVICE_KERNEL_WAIT
                                    : DEVICE_OTHER_WAIT]
        .number += gap;
  }
  return busy_until;
}

static void add_device(Summary *summary, Timeline *timeline, const Rows *events) {
  const Trace *trace = timeline->trace;
  const Events *device = &trace->device;
  const uint8_t *type = timeline_activity(timeline)->type;
  Cell *row = summary_add_record(summary, RECORDS_OF_DEVICES);
  row[DEVICE_RANK].number = trace->rank;
  row[DEVICE_NAME] =
      table_text(&summary->records[RECORDS_OF_DEVICES], trace_pid(trace, device->thread[events->items[0]]));
  int64_t from = device->start[events->items[0]], to = explain_gaps(timeline, events, row),
          time[WORK_TYPE_COUNT] = {0};
  BusyList busy = activity_of_rows(device, type, events->items, events->count);
  activity_add_window(&busy, from, to, &(size_t){0}, time);
  vec_free(&busy);
  row[DEVICE_SPAN].number = to - from;
  row[DEVICE_COMPUTE].number = time[WORK_COMPUTE];
  row[DEVICE_EXPOSED_COMM].number = time[WORK_COMMUNICATION];
  row[DEVICE_EXPOSED_COPY].number = time[WORK_COPY];
  row[DEVICE_IDLE].number = to - from - time[WORK_COMPUTE] - time[WORK_COMMUNICATION] - time[WORK_COPY];
  row[DEVICE_COMM].number = activity_communication_time(device, type, events->items, events->count);
  row[DEVICE_OVERLAP].number =
      percent_of(row[DEVICE_COMM].number - row[DEVICE_EXPOSED_COMM].number, row[DEVICE_COMM].number);
}

void add_device_records(Timeline *timeline, Summary *summary) {
  DeviceRows devices = rows_of_each_device(timeline->trace, timeline_selection(timeline)->device_events);
  vec_each (events, &devices)
    add_device(summary, timeline, events);
  device_rows_free(&devices);
}
