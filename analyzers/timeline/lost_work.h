// When its buffers fill, the profiler drops device work without a word. Its launches show that it is lost.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  int64_t launches, lost;
} LaunchCount;

// Counts the launches of kernels among the selected spans, or among all for NULL.
LaunchCount timeline_count_launches(Timeline *timeline, const bool *selected);
