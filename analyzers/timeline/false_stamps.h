// Times in a trace that cannot be right.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/notes.h"

// Drops the device events that repeat another in every field, and returns how many. No part of a timeline may
// have been worked out.
size_t drop_repeated_work(Trace *trace, unsigned threads);
// Adds a line for each kind of duration that cannot be right.
void describe_false_durations(Timeline *timeline, Notes *faults);
