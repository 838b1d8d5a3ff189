// What analyses share about one trace. Each part is worked out on first use, by the function that its own
// header declares, and kept until the timeline is freed.
#pragma once

#include "base/pattern.h"
#include "model/trace.h"

typedef enum {
  STACK_PYTHON,
  STACK_FUNCTION,
  STACK_MODULE,
  STACK_ANNOTATION,
  STACK_OP,
  STACK_MODE_COUNT
} StackMode;

typedef struct {
  Pattern step_pattern; // names the steps in place of ProfilerStep#N
  const char *within;   // keeps only what is inside this annotation or module
  bool has_step_range;
  int64_t first_step, last_step;
  bool steady_steps_only;    // keeps only what is in steps, less a first one that waits for the warm-up
  bool ignores_line_numbers; // in the names of frames
} TimelineOptions;

// Where a trace came from.
typedef struct {
  const char *file;
  size_t run;
} Origin;

typedef struct {
  void *block;
  void (*release)(void *block);
} Owned;

typedef struct {
  Trace *trace;
  const TimelineOptions *options;
  Origin origin;
  unsigned threads;

  const struct Names *names;
  const struct Nesting *nesting;
  const struct Launches *launches;
  const uint32_t *memory_owners;
  const struct Backward *backward;
  const struct Stacks *stacks[STACK_MODE_COUNT];
  struct Steps *steps;
  const struct Activity *activity;
  const struct Selection *selection;
  Vec(Owned) owned;
} Timeline;

void timeline_free(Timeline *timeline);

// Returns `block`, which is freed with the timeline.
void *timeline_own(Timeline *timeline, void *block);
void timeline_own_with(Timeline *timeline, void *block, void (*release)(void *block));
#define TIMELINE_NEW(timeline, Type, count) ((Type *)timeline_own((timeline), NEW_ZEROED(Type, count)))
