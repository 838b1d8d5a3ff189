// Reduces a timeline to a summary. Every count that a command prints is made under this call.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/summary.h"

// Adds what the reader must keep for the plan.
void plan_needs(const Plan *plan, TraceNeeds *needs);
// Works out parts of the timeline that the plan will need and that need no steps. It is a use for another
// thread while the steps are being found.
void reduce_ahead(Timeline *timeline, const Plan *plan);
// Sums up the selected part of the trace, on the timeline's threads. Free the summary even if this fails.
bool reduce_trace(Timeline *timeline, const Plan *plan, Summary *summary, Error *error);
