// The charges of wall.h, for several breakdowns of one trace: they are worked out once, and there are fewer.
#pragma once

#include "analyzers/timeline/wall.h"

// The visits come in no order. All that an op gets within one step and phase may come as one charge, which
// then starts with the op and is as long as their sum.
void timeline_visit_wall_sums(Timeline *timeline, void (*visit)(void *context, const WallCharge *charge),
                              void *context);
