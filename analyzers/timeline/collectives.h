// This rank's part in each collective: its communication kernels or, if it has none, the spans of gloo.
#pragma once

#include "analyzers/classify/collective_names.h"
#include "analyzers/timeline/timeline.h"

// What the trace does not tell is NULL, BLANK or NONE.
typedef struct {
  uint32_t device_event; // NONE for one that the host carries out
  uint32_t span;         // the row of `Trace.host` that launches it or carries it out
  int64_t start, duration;
  const char *name, *group, *members;
  Operation operation;
  int64_t bytes; // of the whole message, as nccl-tests counts it
  int64_t group_size, sequence;
} Collective;

typedef struct {
  Vec(Collective) list; // by start
} TraceCollectives;

void collectives_needs(TraceNeeds *needs);
const TraceCollectives *timeline_collectives(Timeline *timeline);
// Those that pass the filters get a record each, in the order of the list.
bool collective_is_selected(Timeline *timeline, const Collective *collective);
