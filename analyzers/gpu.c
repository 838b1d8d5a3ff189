// tracecsv gpu: what each device did from its first event to its last, and why it was idle.
#include "analyzers/analysis.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/selection.h"
#include "base/sort.h"

enum {
  RANK,
  DEVICE,
  SPAN,
  COMPUTE,
  EXPOSED_COMM,
  EXPOSED_COPY,
  IDLE,
  COMM,
  OVERLAP,
  HOST_WAIT,
  KERNEL_WAIT,
  OTHER_WAIT,
  FILE_NAME
};

static const Column COLUMNS[] = {
    {"rank", COLUMN_INTEGER, SHOWN},
    {"device", COLUMN_LABEL, SHOWN},
    {"span_us", COLUMN_TIME, SHOWN},
    {"compute_us", COLUMN_TIME, SHOWN},
    {"exposed_comm_us", COLUMN_TIME, SHOWN},
    {"exposed_copy_us", COLUMN_TIME, SHOWN},
    {"idle_us", COLUMN_TIME, SHOWN},
    {"comm_us", COLUMN_TIME, MINOR},
    {"overlap_pct", COLUMN_PERCENT, MINOR},
    {"idle_host_wait_us", COLUMN_TIME, SHOWN},
    {"idle_kernel_wait_us", COLUMN_TIME, MINOR},
    {"idle_other_us", COLUMN_TIME, MINOR},
};

static const int64_t LONGEST_KERNEL_WAIT = 30000;

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  (void)needs, (void)error;
  table_add_columns(&analysis->table, COLUMNS, COUNT_OF(COLUMNS));
  table_add_columns(&analysis->table, &FILE_COLUMN, 1);
  return true;
}

// Charges each gap between events to its reason, and returns when the last event ends.
static int64_t explain_gaps(Timeline *timeline, const Rows *events, Cell *row) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const uint32_t *launches = timeline_launches(timeline)->launch;
  row[HOST_WAIT].number = row[KERNEL_WAIT].number = row[OTHER_WAIT].number = 0;
  int64_t busy_until = device->start[events->items[0]];
  for (size_t i = 0; i < events->count;) {
    int64_t gap_start = busy_until, gap_end = device->start[events->items[i]], first_launch = INT64_MAX;
    for (; i < events->count && device->start[events->items[i]] == gap_end; i++) {
      uint32_t launch = launches[events->items[i]];
      first_launch = min_i64(first_launch, launch == NONE ? INT64_MIN : host->start[launch]);
      busy_until = max_i64(busy_until, events_end(device, events->items[i]));
    }
    int64_t gap = max_i64(gap_end - gap_start, 0);
    row[first_launch > gap_start    ? HOST_WAIT
        : gap < LONGEST_KERNEL_WAIT ? KERNEL_WAIT
                                    : OTHER_WAIT]
        .number += gap;
  }
  return busy_until;
}

static void add_device(Table *table, Timeline *timeline, const Rows *events) {
  const Trace *trace = timeline->trace;
  const Events *device = &trace->device;
  const uint8_t *type = timeline_activity(timeline)->type;
  Cell *row = table_add_row(table);
  row[RANK].number = trace->rank;
  row[DEVICE] = table_text(table, trace_pid(trace, device->thread[events->items[0]]));
  row[FILE_NAME] = table_text(table, timeline->origin.file);
  int64_t from = device->start[events->items[0]], to = explain_gaps(timeline, events, row),
          time[WORK_TYPE_COUNT] = {0};
  BusyList busy = activity_of_rows(device, type, events->items, events->count);
  activity_add_window(&busy, from, to, &(size_t){0}, time);
  vec_free(&busy);
  row[SPAN].number = to - from;
  row[COMPUTE].number = time[WORK_COMPUTE];
  row[EXPOSED_COMM].number = time[WORK_COMMUNICATION];
  row[EXPOSED_COPY].number = time[WORK_COPY];
  row[IDLE].number = to - from - time[WORK_COMPUTE] - time[WORK_COMMUNICATION] - time[WORK_COPY];
  row[COMM].number = activity_communication_time(device, type, events->items, events->count);
  row[OVERLAP].number = percent_of(row[COMM].number - row[EXPOSED_COMM].number, row[COMM].number);
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  (void)error;
  const Trace *trace = timeline->trace;
  const bool *selected = timeline_selection(timeline)->device_events;
  Vec(Rows) by_pid = {0};
  for (uint32_t event = 0; event < trace->device.count; event++) {
    uint32_t pid = trace_thread(trace, trace->device.thread[event]).pid;
    vec_extend(&by_pid, pid + 1, (Rows){0});
    if (is_selected(selected, event))
      vec_push(&by_pid.items[pid], event);
  }
  vec_each (events, &by_pid) {
    if (events->count > 0)
      add_device(&analysis->table, timeline, events);
    vec_free(events);
  }
  vec_free(&by_pid);
  return true;
}

static bool finish(Analysis *analysis, Error *error) {
  table_sort(&analysis->table, (SortKey[]){{RANK, false}, {FILE_NAME, false}, {DEVICE, false}}, 3);
  return analysis_require_device(analysis, error);
}

const Analyzer GPU_ANALYZER = {.start = start, .add_trace = add_trace, .finish = finish};
