// On a GPU, backward() waits while other threads do its work, so a range around it holds none of that.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/breakdown.h"

// Adds the device time and memory of that work to the totals of the annotations that were open on the thread
// of the forward pass. `row_of_span` gives each row of `Trace.host` its row in the breakdown, or NONE.
void add_awaited_backward(Timeline *timeline, const uint32_t *row_of_span, Breakdown *breakdown);
