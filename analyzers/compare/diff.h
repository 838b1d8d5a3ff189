// tracecsv diff: how each row changed between two sides.
#pragma once

#include "analyzers/compare/join.h"
#include "model/report.h"
#include "model/results.h"

// Adds a section and sets the headline. METRIC_COUNT asks for the best metric that both sides have.
bool diff_sides(RunSet *before, RunSet *after, const View *view, Metric metric, Report *report, Error *error);
