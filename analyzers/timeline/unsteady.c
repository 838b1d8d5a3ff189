#include "analyzers/timeline/unsteady.h"

#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"
#include "base/median.h"

const char *const UNSTEADINESS_NAMES[UNSTEADINESS_COUNT] = {NULL, "warm-up", "behind the warm-up", "partial",
                                                            "empty"};

// A longer prompt takes longer, so only steps with no more to do than the others can be judged.
static bool is_warm_up(Timeline *timeline) {
  enum { TIMES_THE_MEDIAN = 3, TIMES_THE_SLOWEST = 2, LEAST_EXCESS = 1000000 };
  const Steps *steps = timeline_steps(timeline);
  const Window *windows = timeline_windows(timeline)->of_step;
  const Step *first = steps->list.items;
  Numbers others = {0};
  for (size_t i = 1; i < steps->list.count; i++) {
    const Step *step = &steps->list.items[i];
    if (step->type == first->type && or_zero(step->tokens) >= or_zero(first->tokens) / 2 && !step->is_partial)
      vec_push(&others, windows[i].end - windows[i].start);
  }
  int64_t wall = windows[0].end - windows[0].start, median = lower_median(&others);
  bool is_slow = others.count > 0 && wall / TIMES_THE_MEDIAN > median &&
                 wall / TIMES_THE_SLOWEST > vec_last(&others) && wall - median > LEAST_EXCESS;
  vec_free(&others);
  return is_slow;
}

static bool holds_work(Timeline *timeline, size_t position) {
  const Events *host = &timeline->trace->host;
  const Step *step = &timeline_steps(timeline)->list.items[position];
  const uint32_t *step_of_work = timeline_windows(timeline)->step_of_work,
                 *launch = timeline_launches(timeline)->launch;
  for (size_t event = timeline->trace->device.count; event-- > 0;)
    if (step_of_work[event] == position && launch[event] != NONE)
      return true;
  const bool *is_step = timeline_names(timeline)->is_step;
  bool trace_has_ops = timeline->trace->device.count > 0;
  for (size_t row = host->count; row-- > 0;) {
    if (host->kind[row] == KIND_OP && !is_step[host->name[row]]) {
      if (host->start[row] >= step->start && host->start[row] < step->end)
        return true;
      trace_has_ops = true;
    }
  }
  return !trace_has_ops;
}

Unsteadiness step_unsteadiness(Timeline *timeline, size_t step) {
  const Steps *steps = timeline_steps(timeline);
  if (step == 0 && steps->exist && timeline_windows(timeline)->first_waits_for_warm_up)
    return UNSTEADY_QUEUED;
  if (timeline->options->only_marked_steps || steps->list.count < 2)
    return STEADY;
  if (steps->list.items[step].is_partial)
    return UNSTEADY_PARTIAL;
  if (step == 0 && is_warm_up(timeline))
    return UNSTEADY_WARM_UP;
  if (step + 1 == steps->list.count && steps->rule == STEPS_MARKED && !holds_work(timeline, step))
    return UNSTEADY_EMPTY;
  return STEADY;
}
