// Wall time without the interruptions. The k-th call of a row does the same work in every step, so the least
// time that it ever took is what it takes on a quiet machine.
#pragma once

#include "analyzers/timeline/wall.h"
#include "model/breakdown.h"

typedef struct QuietCounter QuietCounter;

// `row_of_span` gives each row of `Trace.host` its row in the breakdown, or NONE.
QuietCounter *quiet_counter_new(Timeline *timeline, const uint32_t *row_of_span);
// Takes the charges in order of time, each with the row that it went to.
void quiet_counter_add(QuietCounter *counter, const WallCharge *charge, uint32_t row);
// Sets FIGURE_QUIET and FIGURE_PERIODIC, as sums over the steps, and frees the counter.
void quiet_counter_finish(QuietCounter *counter, Breakdown *breakdown);
