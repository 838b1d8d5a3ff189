// What lies behind a gate's verdict: the rows that grew, and the counts that changed.
#pragma once

#include "model/report.h"
#include "model/side.h"

// Adds the sections "causes" and "changes". With `names_first`, the headline names the largest cause.
void add_causes(Side *before, Side *after, bool names_first, Report *report);
