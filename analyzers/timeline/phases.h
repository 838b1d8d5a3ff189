// Which phase the host is in at each moment. Device work is in the phase of its launch.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  int64_t start;
  Phase phase;
} PhaseChange;

// In order of time. The first starts before any event.
typedef Vec(PhaseChange) Phases;

const Phases *timeline_phases(Timeline *timeline);

// `hint` speeds up a series of calls; start it at 0.
Phase phases_at(const Phases *phases, int64_t time, size_t *hint);
// When the phase at that time ends.
int64_t phases_next_change(const Phases *phases, int64_t time, size_t *hint);
// The phase at the span's middle. A ProfilerStep is in none of its own, and nor is NONE.
Phase phase_of_span(Timeline *timeline, uint32_t span, size_t *hint);
