// Which host span started each device event. Each array is indexed by a row of `Trace.device`, and holds a
// row of `Trace.host`, or NONE if the trace has no launch for it.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  uint32_t *launch; // the runtime call with its correlation id
  uint32_t *owner;  // the innermost op or annotation around that call, or else the call
} Launches;

const Launches *timeline_launches(Timeline *timeline);

// When its buffers fill, the profiler drops device work without a word. Its launches show that it is lost.
typedef struct {
  int64_t launches, lost;
} LaunchCount;

// Counts the launches of kernels among the selected spans, or among all for NULL.
LaunchCount timeline_count_launches(Timeline *timeline, const bool *selected);
