// Readies a trace for interpreting: mends its stamps, and joins graphs to their captures.
#pragma once

#include "analyzers/timeline/timeline.h"

// Like timeline_init, but it may change the trace, so call it once for each.
void timeline_open(Timeline *timeline, Trace *trace, const TimelineOptions *options, unsigned threads);
