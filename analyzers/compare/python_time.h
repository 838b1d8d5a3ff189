// Time in which no op ran is time in Python. Its frames say where.
#pragma once

#include "analyzers/compare/matchups.h"
#include "analyzers/compare/view.h"

// The frames to count for it. Events must be counted BY_FUNCTION too.
Grouping python_time_grouping(void);
// Adds a sentence, with a space before it, if one function has most of this change in the time outside ops.
void describe_python_time(Matchup sides, double change, Buffer *out);
