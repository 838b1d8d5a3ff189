// How much memory each device holds over time.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/sort.h"

typedef struct {
  bool is_cpu;
  int64_t id;
  Rows events;           // of `Trace.memory`, in order of time
  int64_t initial_level; // before the first of them
} MemoryDevice;

typedef struct {
  Vec(MemoryDevice) devices;
  int64_t *allocated; // for each row of `Trace.memory`: its device's level after it
} MemoryLevels;

void memory_levels_needs(TraceNeeds *needs);
const MemoryLevels *timeline_memory_levels(Timeline *timeline);
