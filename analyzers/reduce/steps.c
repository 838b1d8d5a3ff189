// A record for each step.
#include "analyzers/classify/runtime_calls.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/collectives_on_host.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/memory_levels.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"

#include <assert.h>

typedef struct {
  int64_t value[STEP_COLUMN_COUNT]; // BLANK where not recorded
} StepFigures;

void step_records_needs(TraceNeeds *needs) {
  memory_levels_needs(needs);
}

static void split_windows(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  const BusyList *busy = &timeline_activity(timeline)->busy;
  const Window *windows = timeline_windows(timeline)->of_step;
  for (size_t i = 0, next = 0; i < steps->list.count; i++) {
    int64_t time[WORK_TYPE_COUNT] = {0}, *value = figures[i].value;
    activity_add_window(busy, windows[i].start, windows[i].end, &next, time);
    value[STEP_COMPUTE] = time[WORK_COMPUTE];
    value[STEP_EXPOSED_COMM] = time[WORK_COMMUNICATION];
    value[STEP_EXPOSED_COPY] = time[WORK_COPY];
    value[STEP_DEVICE_BUSY] = time[WORK_COMPUTE] + time[WORK_COMMUNICATION] + time[WORK_COPY];
    value[STEP_IDLE] = value[STEP_WALL] - value[STEP_DEVICE_BUSY];
    assert(value[STEP_IDLE] >= 0);
    value[STEP_LAUNCHES] = value[STEP_SYNCS] = value[STEP_COPIED_BYTES] = 0;
  }
}

// Without a device, communication is exposed while the host is blocked on it.
static void count_host_waits(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  WindowList waits = host_collective_waits(timeline->trace);
  const Window *windows = timeline_windows(timeline)->of_step;
  for (size_t i = 0, next = 0; i < steps->list.count && waits.count > 0; i++)
    figures[i].value[STEP_EXPOSED_COMM] = windows_time_within(&waits, windows[i], &next);
  vec_free(&waits);
}

static void count_launches(Timeline *timeline, StepFigures *figures) {
  const Events *device = &timeline->trace->device;
  const uint32_t *launch = timeline_launches(timeline)->launch,
                 *step_of_work = timeline_windows(timeline)->step_of_work;
  bool *is_counted = NEW_ZEROED(bool, timeline->trace->host.count);
  for (size_t event = 0; event < device->count; event++) {
    if (launch[event] == NONE || step_of_work[event] == NONE)
      continue;
    int64_t *value = figures[step_of_work[event]].value;
    value[STEP_LAUNCHES] += !is_counted[launch[event]];
    is_counted[launch[event]] = true;
    if (device->kind[event] == KIND_MEMCPY)
      add_recorded(&value[STEP_COPIED_BYTES], events_arg(device, ARG_BYTES, event));
  }
  free(is_counted);
}

static void count_syncs(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  bool *is_sync = names_where(timeline->trace, call_is_sync);
  for (size_t span = 0, hint = 0; span < host->count; span++) {
    if (!is_sync[host->name[span]] || host->kind[span] != KIND_RUNTIME)
      continue;
    uint32_t outer = parent[span], step = steps_at(steps, host->start[span], &hint);
    bool is_drivers_part = outer != NONE && host->kind[outer] == KIND_RUNTIME && is_sync[host->name[outer]];
    if (step != NONE && !is_drivers_part)
      add_recorded(&figures[step].value[STEP_SYNCS], 1);
  }
  free(is_sync);
}

// A step's peak counts what was held as it began, even if it allocates nothing.
static void find_peaks(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  const Events *memory = &timeline->trace->memory;
  const MemoryLevels *levels = timeline_memory_levels(timeline);
  vec_each (pool, &levels->devices) {
    StepColumn peak = pool->is_cpu ? STEP_PEAK_CPU_MEM : STEP_PEAK_DEVICE_MEM;
    const uint32_t *event = pool->events.items, *end = event + pool->events.count;
    int64_t level = pool->initial_level;
    for (size_t i = 0; i < steps->list.count; i++) {
      for (; event < end && steps->are_marked && memory->start[*event] < steps->list.items[i].start; event++)
        level = levels->allocated[*event];
      int64_t highest = level;
      for (; event < end && (!steps->are_marked || memory->start[*event] < steps->list.items[i].end); event++)
        highest = max_i64(highest, level = levels->allocated[*event]);
      figures[i].value[peak] = max_i64(figures[i].value[peak], highest);
    }
  }
}

static StepFigures *figures_of_steps(Timeline *timeline) {
  const Steps *steps = timeline_steps(timeline);
  const Window *windows = timeline_windows(timeline)->of_step;
  StepFigures *figures = NEW_ARRAY(StepFigures, steps->list.count);
  for (size_t i = 0; i < steps->list.count; i++) {
    for (StepColumn column = 0; column < STEP_COLUMN_COUNT; column++)
      figures[i].value[column] = BLANK;
    figures[i].value[STEP_WALL] = windows[i].end - windows[i].start;
    figures[i].value[STEP_CPU] = steps->list.items[i].end - steps->list.items[i].start;
  }
  if (timeline->trace->device.count > 0) {
    split_windows(timeline, steps, figures);
    count_launches(timeline, figures);
  } else {
    count_host_waits(timeline, steps, figures);
  }
  count_syncs(timeline, steps, figures);
  find_peaks(timeline, steps, figures);
  return figures;
}

static TimingTotals totals_of(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const Selection *selection = timeline_selection(timeline);
  const int64_t *self = timeline_nesting(timeline)->self;
  TimingTotals totals = {trace->host.count ? 0 : BLANK, trace->device.count ? 0 : BLANK};
  for (size_t span = 0; span < trace->host.count; span++)
    totals.self_cpu += is_selected(selection->spans, span) ? self[span] : 0;
  for (size_t event = 0; event < trace->device.count; event++)
    totals.device += is_selected(selection->device_events, event) ? trace->device.duration[event] : 0;
  return totals;
}

void add_step_records(Timeline *timeline, Summary *summary) {
  const Steps *steps = timeline_steps(timeline);
  const Selection *selection = timeline_selection(timeline);
  TraceFacts *facts = &vec_last(&summary->traces);
  StepFigures *figures = figures_of_steps(timeline);
  for (size_t i = 0; i < steps->list.count; i++) {
    if (!is_selected(selection->steps, i))
      continue;
    Cell *record = summary_add_record(summary, RECORDS_OF_STEPS);
    record[STEP_RANK].number = timeline->trace->rank;
    record[STEP_NUMBER].number = steps->list.items[i].number;
    for (StepColumn column = 0; column < STEP_COLUMN_COUNT; column++) {
      if (step_column_is_figure(column)) {
        record[column].number = figures[i].value[column];
        step_total_add(&facts->step_totals[column], figures[i].value[column], column);
      }
    }
  }
  free(figures);
  facts->totals = totals_of(timeline);
  LaunchCount count = timeline_count_launches(timeline, selection->spans);
  facts->kernel_launches = count.launches;
  facts->lost_kernels = count.lost;
}
