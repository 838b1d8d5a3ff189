// Which host span started each device event. Each array is indexed by a row of `Trace.device`, and holds a
// row of `Trace.host`, or NONE if the trace has no launch for it.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct Launches {
  uint32_t *launch; // the runtime call with its correlation id
  uint32_t *owner;  // the innermost op or annotation around that call, or else the call
} Launches;

const Launches *timeline_launches(Timeline *timeline);
