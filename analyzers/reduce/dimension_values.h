// How an event gets its value of each dimension.
#pragma once

#include "analyzers/timeline/phases.h"
#include "analyzers/timeline/stacks.h"
#include "model/breakdown.h"

// What is being counted. Fields that do not apply are NONE.
typedef struct {
  uint32_t span;         // gives the thread and stacks: the span itself, or device work's launch
  uint32_t op;           // gives the shapes
  uint32_t device_event; // a row of `Trace.device`
  uint32_t step;         // needed only for dimensions OF_STEPS
  bool has_moment;       // which gives the phase, in place of the span
  int64_t moment;
} Subject;

ALWAYS_INLINE Phase phase_of_subject(const Phases *phases, const Subject *subject, size_t *hint) {
  return subject->has_moment ? phases_at(phases, subject->moment, hint)
                             : phase_of_span(phases, subject->span, hint);
}

// One dimension's values in one trace.
typedef struct ValueSource {
  const char *(*value_of)(struct ValueSource *source, const Subject *subject);
  Timeline *timeline;
  size_t depth;            // of BY_STACK
  const Stacks *stacks;    // if the dimension NESTS
  const Phases *phases;    // of BY_PHASE
  Vec(const char *) known; // by an id that `value_of` chooses
  size_t hint;
  Pool texts;
  Buffer text;
} ValueSource;

// Fails, saying how to record it, if the trace lacks the dimension. The source then gives blanks.
bool value_source_init(ValueSource *source, Timeline *timeline, Dimension dimension, size_t depth,
                       Error *error);
void value_source_free(ValueSource *source);
