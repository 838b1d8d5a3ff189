// tracecsv diff: how each row changed between two sides.
#pragma once

#include "model/report.h"
#include "model/side.h"

enum {
  DIFF_NAME,
  DIFF_KIND,
  DIFF_STATUS,
  DIFF_CALLS_BEFORE,
  DIFF_CALLS_AFTER,
  DIFF_BEFORE,
  DIFF_AFTER,
  DIFF_DELTA,
  DIFF_DELTA_PCT,
  DIFF_FROM_CALLS,
  DIFF_FROM_SPEED,
  DIFF_LOW,
  DIFF_HIGH
};

// Adds a section and sets the headline. METRIC_COUNT asks for the best metric that both sides have.
bool diff_sides(Side *before, Side *after, ViewType view, Metric metric, Report *report, Error *error);
