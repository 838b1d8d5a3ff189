// tracecsv diff: how each row changed between two sides.
#pragma once

#include "analyzers/compare/join.h"
#include "model/classes.h"
#include "model/report.h"
#include "model/results.h"

typedef struct {
  const View *view;
  Metric metric;             // METRIC_COUNT asks for the best that both sides have
  const ClassRules *classes; // the user's; may be NULL
  bool only_main_type;       // of step, so that all the rows add up to one step
} DiffRules;

// Adds a section and sets the headline.
bool diff_sides(RunSets *before, RunSets *after, DiffRules rules, Report *report, Error *error);
