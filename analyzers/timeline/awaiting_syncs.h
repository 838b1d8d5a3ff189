// The calls by whose end device work is known to have ended.
#pragma once

#include "analyzers/timeline/timeline.h"

// By row of `Trace.device`: the row of `Trace.host` that surely waited for it, or NONE. The caller frees it.
uint32_t *find_awaiting_syncs(Timeline *timeline);
