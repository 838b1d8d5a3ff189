// How the host's spans hold one another. Each array is indexed by a row of `Trace.host`.
#pragma once

#include "analyzers/timeline/timeline.h"

// Stamps are often rounded to microseconds, so a child may stick out of its parent by this much.
enum { NESTING_SLACK = 1000 };

// From row `by` on, spans may lie inside `span` without descending from it, as `by` outlasts it.
typedef struct {
  uint32_t span, by;
} Crossing;

typedef struct {
  Vec(Crossing) crossings;
  uint32_t *parent; // an earlier row, or NONE; spans that cross are neither's child
  int64_t *self;    // the time in which it is the open span that started last
  bool *is_folded;  // an only child with its parent's name: the two are one call
} Nesting;

const Nesting *timeline_nesting(Timeline *timeline);

// Visits each stretch of self time, by thread and then in order of time.
typedef void VisitSelfTime(void *context, uint32_t span, int64_t from, int64_t to);
void timeline_walk_self_time(Timeline *timeline, VisitSelfTime *visit, void *context);

// The open span of a thread that started last, or NONE.
uint32_t timeline_span_at(Timeline *timeline, uint32_t thread, int64_t time);
// For each row of `Trace.memory`, the innermost span open on its thread, or NONE.
const uint32_t *timeline_memory_owners(Timeline *timeline);

static inline bool memory_is_on_device(const Events *memory, size_t row) {
  enum { CPU = 0, MKLDNN = 2, IDEEP = 5 };
  int64_t type = or_zero(events_arg(memory, ARG_DEVICE_TYPE, row));
  return type != CPU && type != MKLDNN && type != IDEEP;
}
