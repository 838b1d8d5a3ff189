#include "analyzers/step_figures.h"

#include "analyzers/memory_levels.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/steps.h"

const Column STEP_COLUMNS[STEP_FIGURE_COUNT] = {
    {"wall_us", COLUMN_TIME, SHOWN},
    {"cpu_us", COLUMN_TIME, SHOWN},
    {"compute_us", COLUMN_TIME, SHOWN},
    {"exposed_comm_us", COLUMN_TIME, MINOR},
    {"exposed_copy_us", COLUMN_TIME, MINOR},
    {"idle_us", COLUMN_TIME, SHOWN},
    {"launches", COLUMN_INTEGER, SHOWN},
    {"syncs", COLUMN_INTEGER, SHOWN},
    {"peak_device_mem_bytes", COLUMN_INTEGER, MINOR},
    {"device_busy_us", COLUMN_TIME, EXTRA},
    {"copied_bytes", COLUMN_INTEGER, EXTRA},
    {"peak_cpu_mem_bytes", COLUMN_INTEGER, EXTRA},
};

void step_figures_needs(TraceNeeds *needs) {
  memory_levels_needs(needs);
}

static void split_windows(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  const BusyList *busy = &timeline_activity(timeline)->busy;
  for (size_t i = 0, next = 0; i < steps->list.count; i++) {
    int64_t time[WORK_TYPE_COUNT] = {0}, *value = figures[i].value;
    activity_add_window(busy, steps->list.items[i].window_start, steps->list.items[i].window_end, &next,
                        time);
    value[STEP_COMPUTE] = time[WORK_COMPUTE];
    value[STEP_EXPOSED_COMM] = time[WORK_COMMUNICATION];
    value[STEP_EXPOSED_COPY] = time[WORK_COPY];
    value[STEP_DEVICE_BUSY] = time[WORK_COMPUTE] + time[WORK_COMMUNICATION] + time[WORK_COPY];
    value[STEP_IDLE] = value[STEP_WALL] - value[STEP_DEVICE_BUSY];
    value[STEP_LAUNCHES] = value[STEP_SYNCS] = value[STEP_COPIED_BYTES] = 0;
  }
}

static void count_launches(Timeline *timeline, const Steps *steps, StepFigures *figures) {
  const Events *device = &timeline->trace->device;
  const uint32_t *launch = timeline_launches(timeline)->launch;
  bool *is_counted = NEW_ZEROED(bool, timeline->trace->host.count);
  for (size_t event = 0; event < device->count; event++) {
    if (launch[event] == NONE || steps->of_device_event[event] == NONE)
      continue;
    int64_t *value = figures[steps->of_device_event[event]].value;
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
  bool *is_sync = names_where(timeline->trace, name_is_sync);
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
  MemoryLevels levels = memory_levels(timeline->trace);
  vec_each (pool, &levels.devices) {
    StepFigure peak = pool->is_cpu ? STEP_PEAK_CPU_MEM : STEP_PEAK_DEVICE_MEM;
    const uint32_t *event = pool->events.items, *end = event + pool->events.count;
    int64_t level = pool->initial_level;
    for (size_t i = 0; i < steps->list.count; i++) {
      for (; event < end && steps->are_marked && memory->start[*event] < steps->list.items[i].start; event++)
        level = levels.allocated[*event];
      int64_t highest = level;
      for (; event < end && (!steps->are_marked || memory->start[*event] < steps->list.items[i].end); event++)
        highest = max_i64(highest, level = levels.allocated[*event]);
      figures[i].value[peak] = max_i64(figures[i].value[peak], highest);
    }
  }
  memory_levels_free(&levels);
}

StepFigures *step_figures(Timeline *timeline) {
  const Steps *steps = timeline_steps(timeline);
  StepFigures *figures = NEW_ARRAY(StepFigures, steps->list.count);
  for (size_t i = 0; i < steps->list.count; i++) {
    const Step *step = &steps->list.items[i];
    for (StepFigure figure = 0; figure < STEP_FIGURE_COUNT; figure++)
      figures[i].value[figure] = BLANK;
    figures[i].value[STEP_WALL] = step->window_end - step->window_start;
    figures[i].value[STEP_CPU] = step->end - step->start;
  }
  if (timeline->trace->device.count > 0) {
    split_windows(timeline, steps, figures);
    count_launches(timeline, steps, figures);
  }
  count_syncs(timeline, steps, figures);
  find_peaks(timeline, steps, figures);
  return figures;
}
