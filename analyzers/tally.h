// Reduces a trace to rows of timings: the counting behind timings, diff and gate.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/timings.h"

typedef struct {
  size_t stack_frames; // how many KEY_STACK keeps
  bool wall, statistics, flops;
  bool wall_to_kernels; // while the device is busy, charge the kernel and not its op
} TallyOptions;

void tally_needs(const KeyList *keys, const TallyOptions *options, TraceNeeds *needs);
// Adds the selected events to `timings`, split by its keys.
bool tally_trace(Timings *timings, Timeline *timeline, const TallyOptions *options, Error *error);
