// A step is found as a core, from its first landmark to its last. The time between cores is then shared out.
#pragma once

#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/steps/landmarks.h"

typedef struct {
  int64_t start, end;
  bool ends_step;  // as an update does, so that the time after it is the next step's
  bool is_partial; // the recording, or the data, holds only some of it
} Core;

typedef Vec(Core) Cores;

// The range must not be empty.
Core core_of(LandmarkRange range);

// Adds a step for each core, which come in order. `may_lead` lets the first begin before its core.
void steps_from_cores(Steps *steps, const Events *host, const Cores *cores, bool may_lead);

// The shortest distance at which the values repeat, the last time perhaps in part; their count if they don't.
size_t shortest_period(const uint64_t *values, size_t count);
