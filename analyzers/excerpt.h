// Picks the events that a cut keeps: those that count for the selected steps, and what explains them.
#pragma once

#include "analyzers/timeline/timeline.h"

void excerpt_needs(TraceNeeds *needs);
// Starts `copy` as a trace of its own.
void excerpt_of_timeline(Timeline *timeline, Trace *copy);
