// A record for each step.
#include "analyzers/classify/runtime_calls.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/collectives_on_host.h"
#include "analyzers/timeline/devices.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/lost_work.h"
#include "analyzers/timeline/memory_levels.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/phases.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/wall.h"

#include <assert.h>

typedef struct {
  int64_t value[STEP_COLUMN_COUNT]; // BLANK where not recorded
} StepFigures;

void step_records_needs(TraceNeeds *needs) {
  memory_levels_needs(needs);
}

static void add_busy_time(const BusyList *busy, const Window *windows, size_t count, StepFigures *figures) {
  for (size_t i = 0, next = 0; i < count; i++) {
    int64_t time[WORK_TYPE_COUNT] = {0}, *value = figures[i].value;
    activity_add_window(busy, windows[i].start, windows[i].end, &next, time);
    add_recorded(&value[STEP_COMPUTE], time[WORK_COMPUTE]);
    add_recorded(&value[STEP_EXPOSED_COMM], time[WORK_COMMUNICATION]);
    add_recorded(&value[STEP_EXPOSED_COPY], time[WORK_COPY]);
  }
}

// Several devices give their mean: in their union, one's compute would hide another's idle time.
static void split_windows(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  const Trace *trace = timeline->trace;
  const Activity *activity = timeline_activity(timeline);
  const Window *windows = timeline_windows(timeline)->of_step;
  DeviceRows devices = rows_of_each_device(trace, NULL);
  drop_unused_devices(trace, &devices);
  vec_each (rows, &devices) {
    bool is_all = rows->count == trace->device.count;
    BusyList own =
        is_all ? (BusyList){0} : activity_of_rows(&trace->device, activity->type, rows->items, rows->count);
    add_busy_time(is_all ? &activity->busy : &own, windows, steps->list.count, figures);
    vec_free(&own);
  }
  for (size_t i = 0; i < steps->list.count; i++) {
    int64_t *value = figures[i].value;
    value[STEP_DEVICE_BUSY] = 0;
    for (StepColumn part = STEP_COMPUTE; part <= STEP_EXPOSED_COPY; part++)
      value[STEP_DEVICE_BUSY] += value[part] /= (int64_t)devices.count;
    value[STEP_IDLE] = value[STEP_WALL] - value[STEP_DEVICE_BUSY];
    assert(value[STEP_IDLE] >= 0);
    value[STEP_LAUNCHES] = value[STEP_SYNCS] = value[STEP_COPIED_BYTES] = 0;
  }
  device_rows_free(&devices);
}

// As wall time is charged: to the phase that launched the running work, or else to the host's.
static void split_into_phases(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  const Phases *phases = timeline_phases(timeline);
  if (phases->changes.count < 2)
    return;
  for (size_t i = 0; i < steps->list.count; i++)
    memset(&figures[i].value[STEP_DATA], 0, PHASE_COUNT * sizeof(int64_t));
  PeriodWalk periods = timeline_periods(timeline);
  size_t host_hint = 0, launch_hint = 0;
  for (WallCharge period; next_period(&periods, &period);) {
    if (period.step == NONE)
      continue;
    Phase phase = period.device_event == NONE ? phases_at(phases, period.from, &host_hint)
                                              : phase_of_span(phases, period.span, &launch_hint);
    figures[period.step].value[STEP_DATA + phase] += period.to - period.from;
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
      for (; event < end && steps->exist && memory->start[*event] < steps->list.items[i].start; event++)
        level = levels->allocated[*event];
      int64_t highest = level;
      for (; event < end && (!steps->exist || memory->start[*event] < steps->list.items[i].end); event++)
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
    figures[i].value[STEP_BATCH_SIZE] = steps->list.items[i].batch_size;
    figures[i].value[STEP_TOKENS] = steps->list.items[i].tokens;
  }
  if (!timeline->options->only_marked_steps)
    split_into_phases(timeline, steps, figures);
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
    record[STEP_TYPE].text = STEP_TYPE_NAMES[steps->list.items[i].type];
    record[STEP_LEFT_OUT].text = UNSTEADINESS_NAMES[step_unsteadiness(timeline, i)];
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
