// The steps of a trace. A trace that marks none is one step.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  int64_t number;     // BLANK where the whole trace is the step
  int64_t start, end; // on the host
  StepType type;
  int64_t batch_size, tokens; // or BLANK
  uint32_t first_op;          // the row of `Trace.host` that takes the step's input, or NONE
} Step;

typedef struct {
  Vec(Step) list; // in order of time
  StepRule rule;
  bool are_marked; // or found: the rule is not STEPS_WHOLE_TRACE
} Steps;

const Steps *timeline_steps(Timeline *timeline);

// The step whose host span holds the time, or NONE. `hint` speeds up a series of calls; start it at 0.
uint32_t steps_at(const Steps *steps, int64_t time, size_t *hint);
// Appends advice on --step-name, naming the annotations that repeat.
void steps_suggest_names(Timeline *timeline, Buffer *out);
