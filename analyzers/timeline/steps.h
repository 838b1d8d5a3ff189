// The steps of a trace: marked, named by the user, or found. If in doubt the trace is one step, since a wrong
// cut is worse than none.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/search.h"

typedef struct {
  int64_t number;     // BLANK where the whole trace is the step
  int64_t start, end; // on the host
  StepType type;
  int64_t batch_size, tokens; // or BLANK
  uint32_t first_op;          // the row of `Trace.host` that takes the step's input, or NONE
  bool is_partial;
} Step;

static inline Step step_between(int64_t start, int64_t end) {
  return (Step){
      .number = BLANK, .start = start, .end = end, .batch_size = BLANK, .tokens = BLANK, .first_op = NONE};
}

typedef struct {
  Vec(Step) list; // in order of time
  StepRule rule;
  bool exist; // marked or found; else the whole trace stands for one
} Steps;

const Steps *timeline_steps(Timeline *timeline);

// The step whose host span holds the time, or NONE. `hint` speeds up a series of calls; start it at 0.
static inline uint32_t steps_at(const Steps *steps, int64_t time, size_t *hint) {
  if (!steps->exist || !steps->list.items)
    return 0;
  *hint = vec_count_by(&steps->list, start, time, *hint);
  return *hint > 0 && time < steps->list.items[*hint - 1].end ? (uint32_t)*hint - 1 : NONE;
}
