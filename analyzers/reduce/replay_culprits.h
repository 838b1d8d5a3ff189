// Names what a fix would change most, and where that is in the user's code.
#pragma once

#include "analyzers/replay/fixes.h"
#include "model/summary.h"

void add_culprit_records(Timeline *timeline, Fix fix, const Remedy *remedy, Summary *summary);
