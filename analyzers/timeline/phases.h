// Which phase the host is in at each moment. Device work is in the phase of its launch.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/search.h"

typedef struct {
  int64_t start;
  Phase phase;
} PhaseChange;

typedef struct {
  Vec(PhaseChange) changes; // in order of time; the first starts before any event
  const Events *host;
  const bool *is_step; // by name; NULL unless the steps are ProfilerSteps
} Phases;

const Phases *timeline_phases(Timeline *timeline);

// `hint` speeds up a series of calls; start it at 0.
static inline Phase phases_at(const Phases *phases, int64_t time, size_t *hint) {
  *hint =
      count_times_by(&phases->changes.items->start, sizeof(PhaseChange), phases->changes.count, time, *hint);
  return phases->changes.items[*hint - 1].phase;
}

// When the phase at that time ends.
int64_t phases_next_change(const Phases *phases, int64_t time, size_t *hint);

// The phase at the span's middle. A ProfilerStep is in none of its own, and nor is NONE.
static inline Phase phase_of_span(const Phases *phases, uint32_t span, size_t *hint) {
  const Events *host = phases->host;
  if (span == NONE || (phases->is_step && phases->is_step[host->name[span]]))
    return PHASE_OTHER;
  return phases_at(phases, host->start[span] + host->duration[span] / 2, hint);
}
