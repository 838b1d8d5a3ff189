#include "analyzers/timeline/wall_sums.h"

#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/phases.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"

typedef struct {
  uint32_t *of_op; // for each row of `Trace.host`, in the step and phase of its start
  Vec(WallCharge) others;
} WallSums;

typedef struct {
  WallSums *sums;
  const Events *host;
  const Window *windows;
  const Phases *phases; // or NULL
  size_t next_change;
} Adder;

// An annotation's charges stay apart, since each may be in other Python frames.
static void add_charge(void *context, const WallCharge *charge) {
  Adder *adder = context;
  uint32_t span = charge->span;
  if (charge->device_event == NONE && span != NONE && charge->step != NONE &&
      adder->host->kind[span] == KIND_OP) {
    int64_t since = adder->windows[charge->step].start,
            sum = adder->sums->of_op[span] + charge->to - charge->from;
    if (adder->phases) {
      while (adder->next_change < adder->phases->count &&
             adder->phases->items[adder->next_change].start <= charge->from)
        adder->next_change++;
      since = max_i64(since, adder->phases->items[adder->next_change - 1].start);
    }
    if (adder->host->start[span] >= since && sum <= UINT32_MAX) {
      adder->sums->of_op[span] = (uint32_t)sum;
      return;
    }
  }
  vec_push(&adder->sums->others, *charge);
}

static const WallSums *timeline_wall_sums(Timeline *timeline) {
  const WallSums *made = timeline_claim(timeline, &timeline->wall_sums);
  if (made)
    return made;
  WallSums *sums = TIMELINE_NEW(timeline, WallSums, 1);
  sums->of_op = TIMELINE_NEW(timeline, uint32_t, timeline->trace->host.count);
  Adder adder = {sums, &timeline->trace->host, timeline_windows(timeline)->of_step,
                 timeline->options->only_marked_steps ? NULL : timeline_phases(timeline), 0};
  timeline_walk_wall(timeline, add_charge, &adder);
  timeline_own(timeline, sums->others.items);
  return timeline_publish(timeline, &timeline->wall_sums, sums);
}

typedef struct {
  const Window *windows;
  int64_t time;
} Moment;

static inline bool window_ends_by(const void *context, size_t step) {
  const Moment *moment = context;
  return moment->windows[step].end <= moment->time;
}

void timeline_visit_wall_sums(Timeline *timeline, void (*visit)(void *context, const WallCharge *charge),
                              void *context) {
  const WallSums *sums = timeline_wall_sums(timeline);
  const Events *host = &timeline->trace->host;
  const Window *windows = timeline_windows(timeline)->of_step;
  size_t step_count = timeline_steps(timeline)->list.count, step = 0;
  for (uint32_t op = 0; op < host->count; op++) {
    if (sums->of_op[op] == 0)
      continue;
    step = search_near(step, step_count, window_ends_by, &(Moment){windows, host->start[op]});
    visit(context,
          &(WallCharge){host->start[op], host->start[op] + sums->of_op[op], (uint32_t)step, NONE, op});
  }
  vec_each (charge, &sums->others)
    visit(context, charge);
}
