// The charges of wall.h, for several breakdowns of one trace: they are worked out once, and there are fewer.
#pragma once

#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/wall.h"

typedef struct {
  uint32_t *of_op; // for each row of `Trace.host`, in the step and phase of its start
  Vec(WallCharge) others;
} WallSums;

const WallSums *timeline_wall_sums(Timeline *timeline);

// The visits come in no order. All that an op gets within one step and phase may come as one charge, which
// then starts with the op and is as long as their sum.
ALWAYS_INLINE void timeline_visit_wall_sums(Timeline *timeline,
                                            void (*visit)(void *context, const WallCharge *charge),
                                            void *context) {
  const WallSums *sums = timeline_wall_sums(timeline);
  const int64_t *start = timeline->trace->host.start;
  const Window *windows = timeline_windows(timeline)->of_step;
  size_t step_count = timeline_steps(timeline)->list.count, step = 0;
  for (uint32_t op = 0, count = (uint32_t)timeline->trace->host.count; op < count; op++) {
    if (sums->of_op[op] == 0)
      continue;
    step = count_times_by(&windows->start, sizeof *windows, step_count, start[op], step);
    visit(context, &(WallCharge){start[op], start[op] + sums->of_op[op], (uint32_t)step - 1, NONE, op});
  }
  vec_each (charge, &sums->others)
    visit(context, charge);
}
