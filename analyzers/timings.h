#pragma once

#include "analyzers/analysis.h"

// Adds a printed table or a timings CSV to a timings analysis.
bool timings_add_summary(Analysis *analysis, const Timings *summary, const char *file, Error *error);
// The totals of a finished timings analysis, with the rows that a cut table lacks.
TimingTotals timings_totals(const Analysis *analysis);
