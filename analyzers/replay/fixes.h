// The usual fixes, as changes to replay. docs/what-if.md says what each assumes.
#pragma once

#include "analyzers/replay/change.h"
#include "model/advice.h"

// Anything on the host that takes this long without calling an op is no mere overhead.
enum { LONG_TIME = 1000000 };

// Something that a fix changes.
typedef struct {
  int64_t from, to;
  uint32_t span;         // a row of `Trace.host`, or NONE
  uint32_t device_event; // a row of `Trace.device`, or NONE; `span` is then its launch
  int64_t bytes;         // where it is a block of memory; else 0
  uint32_t name;         // a string that says more than the span does, such as a Python frame; or 0
} Target;

// All zeros is a fix that does not apply.
typedef struct {
  Change change;
  Vec(Target) targets;
} Remedy;

void remedy_scale_work(Remedy *remedy, Timeline *timeline, size_t position, double factor);

void fixes_needs(TraceNeeds *needs);
// Each fills in those of the FIX_COUNT remedies that concern them.
void find_host_fixes(Timeline *timeline, Remedy *remedies);
void find_device_fixes(Timeline *timeline, Remedy *remedies);
void find_roofs(Timeline *timeline, Remedy *remedies);
void find_memory_faults(Timeline *timeline, Remedy *remedies);
// `explained` has the time that other fixes take off the host.
void find_stalls_and_overhead(Timeline *timeline, const Change *explained, Remedy *remedies);
