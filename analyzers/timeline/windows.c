#include "analyzers/timeline/windows.h"

#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/steps.h"

#include <assert.h>

static void place_windows(const Steps *steps, Window *windows) {
  for (size_t i = 0; i < steps->list.count; i++) {
    const Step *step = &steps->list.items[i];
    windows[i].start = i == 0 ? step->start
                       : step->number - 1 == step[-1].number && steps->rule != STEPS_OF_SERVER
                           ? windows[i - 1].end
                           : max_i64(step->start, windows[i - 1].end);
    windows[i].end = max_i64(windows[i].end, windows[i].start);
    assert(i == 0 || windows[i - 1].end <= windows[i].start);
  }
}

// Work with no launch belongs to the step in whose window it starts.
static void place_unattributed(const Steps *steps, const Events *device, const uint32_t *launch,
                               Windows *windows) {
  const Window *first = windows->of_step, *window = first, *end = first + steps->list.count;
  for (size_t row = 0; row < device->count; row++) {
    if (launch[row] != NONE)
      continue;
    while (window < end && window->end <= device->start[row] && steps->exist)
      window++;
    windows->step_of_work[row] =
        window < end && window->start <= device->start[row] ? (uint32_t)(window - first) : NONE;
    int64_t overlap =
        min_i64(events_end(device, row), first->end) - max_i64(device->start[row], first->start);
    windows->first_waits_for_warm_up |=
        device->start[row] < first->end && events_end(device, row) > first->start;
    add_to(&windows->warm_up_work, max_i64(overlap, 0));
  }
}

const Windows *timeline_windows(Timeline *timeline) {
  const Windows *made = timeline_claim(timeline, &timeline->windows);
  if (made)
    return made;
  const Steps *steps = timeline_steps(timeline);
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const uint32_t *launch = timeline_launches(timeline)->launch;
  Windows *windows = TIMELINE_NEW(timeline, Windows, 1);
  windows->of_step = TIMELINE_NEW(timeline, Window, steps->list.count);
  windows->step_of_work = TIMELINE_NEW(timeline, uint32_t, device->count);
  for (size_t i = 0; i < steps->list.count; i++)
    windows->of_step[i].end = steps->list.items[i].end;
  for (size_t row = 0, hint = 0; row < device->count; row++) {
    uint32_t step = launch[row] == NONE ? NONE : steps_at(steps, host->start[launch[row]], &hint);
    windows->step_of_work[row] = step;
    if (step != NONE)
      windows->of_step[step].end = max_i64(windows->of_step[step].end, events_end(device, row));
  }
  place_windows(steps, windows->of_step);
  place_unattributed(steps, device, launch, windows);
  return timeline_publish(timeline, &timeline->windows, windows);
}
