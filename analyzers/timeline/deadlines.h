// The times on the host's clock by which device work is known to have ended.
#pragma once

#include "analyzers/timeline/timeline.h"

// By row of `Trace.device`: the end of a sync that surely waited for it, or INT64_MAX. The caller frees it.
int64_t *find_deadlines(Timeline *timeline);
