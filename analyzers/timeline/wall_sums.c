#include "analyzers/timeline/wall_sums.h"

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
      while (adder->next_change < adder->phases->changes.count &&
             adder->phases->changes.items[adder->next_change].start <= charge->from)
        adder->next_change++;
      since = max_i64(since, adder->phases->changes.items[adder->next_change - 1].start);
    }
    if (adder->host->start[span] >= since && sum <= UINT32_MAX) {
      adder->sums->of_op[span] = (uint32_t)sum;
      return;
    }
  }
  vec_push(&adder->sums->others, *charge);
}

const WallSums *timeline_wall_sums(Timeline *timeline) {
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
