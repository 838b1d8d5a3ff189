// Which host span started each device event. Each array is indexed by a row of `Trace.device`, and holds a
// row of `Trace.host`, or NONE if the trace has no launch for it.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/sort.h"

typedef struct {
  uint32_t *launch;     // the runtime call with its correlation id
  uint32_t *owner;      // the innermost op or annotation around that call, or else the call
  Rows kernel_launches; // the rows of `Trace.host` that should each have started a kernel
} Launches;

const Launches *timeline_launches(Timeline *timeline);

// The span whose stack and phase the work has: its launch, or an op that is stamped after that.
static inline uint32_t launch_site(const Launches *launches, size_t event) {
  uint32_t launch = launches->launch[event], owner = launches->owner[event];
  return owner > launch ? owner : launch;
}
