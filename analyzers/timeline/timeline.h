// The one interpreter of a trace. Each part is worked out on first use, by the function that its own header
// declares, and kept until the timeline is freed. Several threads may ask for parts at once.
#pragma once

#include "base/pattern.h"
#include "base/range.h"
#include "model/classes.h"
#include "model/dimension.h"
#include "model/step_type.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  Pattern step_pattern; // names the steps in place of ProfilerStep#N
  const char *within;   // keeps only what is inside this annotation or module
  const char *ranks;    // keeps only the traces of these, such as "0,4-7"; see ranges_hold
  bool has_step_range;
  Range step_range;
  unsigned step_types;    // the STEP_TYPE_BITs to keep, or 0 for all
  bool only_marked_steps; // finds no steps and no types, and takes each match of the pattern as a whole step
  bool steady_steps_only; // keeps only what is in steps, less a first one that waits for the warm-up
  bool ignores_line_numbers;       // in the names of frames
  bool leaves_graphs_alone;        // adds no captured ops
  const struct Captures *captures; // from other traces; may be NULL
  const ClassRules *classes;       // the user's own, or NULL
  const struct Scaling *scaling;   // what to replay in place of the usual fixes, or NULL
} TimelineOptions;

static inline bool options_choose_steps(const TimelineOptions *options) {
  return options->has_step_range || options->step_types || options->step_pattern.text;
}

typedef struct {
  _Atomic(const void *) value;
  bool is_claimed;
} LazyPart;

typedef struct {
  void *block;
  void (*release)(void *block);
} Owned;

typedef struct {
  int64_t shift; // the largest that was added to a device's stamps
  int64_t jump;  // the most by which a device's shift changed midway
} DeviceClocks;

typedef struct {
  int64_t shift;                 // that was added to the stamps of the runtime's calls
  bool stays_off, stays_far_off; // since the true shift cannot be told
} RuntimeClock;

// What was wrong with the trace as it was read.
typedef struct {
  size_t repeated_events;
  RuntimeClock runtime;
  DeviceClocks devices;
} Mending;

// What became of the trace's graph launches. Their captured ops are rows of `Trace.host` that take no time.
typedef struct {
  uint32_t *parent; // by row of `Trace.host`: that of a captured op, else NONE; NULL if there are none
  uint32_t *owner;  // by row of `Trace.device`: its captured op, or NONE
  size_t joined, unmatched, size_of_first_unmatched;
  bool has_ambiguous_shapes;
} Replays;

typedef struct {
  Trace *trace;
  const TimelineOptions *options;
  unsigned threads;
  unsigned step_types; // the STEP_TYPE_BITs that are selected, or 0 for all
  Mending mending;
  Replays replays;

  LazyPart names, nesting, launches, memory_owners, memory_levels, backward, stacks[DIMENSION_COUNT], steps,
      landmarks, phases, windows, activity, classes, collectives, costs, selection, wall_sums;
  LazyPart host_chain, works, waits, dependencies; // of analyzers/replay/
  Vec(Owned) owned;
  pthread_mutex_t lock;
  pthread_cond_t published;
} Timeline;

void timeline_init(Timeline *timeline, Trace *trace, const TimelineOptions *options, unsigned threads);
void timeline_free(Timeline *timeline);

// The threads worth starting for several passes over the spans.
unsigned timeline_useful_threads(const Timeline *timeline);

const void *timeline_claim_slowly(Timeline *timeline, LazyPart *part);

// The part, once any thread that is making it has done so. On NULL the caller must make and publish it.
static inline const void *timeline_claim(Timeline *timeline, LazyPart *part) {
  const void *value = atomic_load_explicit(&part->value, memory_order_acquire);
  return value ? value : timeline_claim_slowly(timeline, part);
}

// Returns `value`.
const void *timeline_publish(Timeline *timeline, LazyPart *part, const void *value);

// Returns `block`, which is freed with the timeline.
void *timeline_own(Timeline *timeline, void *block);
void timeline_own_with(Timeline *timeline, void *block, void (*release)(void *block));
#define TIMELINE_NEW(timeline, Type, count) ((Type *)timeline_own((timeline), NEW_ZEROED(Type, count)))
