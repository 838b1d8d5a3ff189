// How the host's spans hold one another. Each array is indexed by a row of `Trace.host`.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  uint32_t *parent; // an earlier row, or NONE
  int64_t *self;    // the duration less what children cover
  bool *is_folded;  // an only child with its parent's name: the two are one call
} Nesting;

const Nesting *timeline_nesting(Timeline *timeline);

// For each row of `Trace.memory`, the innermost span open on its thread, or NONE.
const uint32_t *timeline_memory_owners(Timeline *timeline);

static inline bool memory_is_on_device(const Events *memory, size_t row) {
  enum { CPU = 0, MKLDNN = 2, IDEEP = 5 };
  int64_t type = or_zero(events_arg(memory, ARG_DEVICE_TYPE, row));
  return type != CPU && type != MKLDNN && type != IDEEP;
}
