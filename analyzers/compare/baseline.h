// tracecsv baseline: a side as a table to store.
#pragma once

#include "analyzers/compare/run_set.h"
#include "analyzers/timeline/timeline.h"

// Adds what a baseline keeps.
void baseline_plan(Plan *plan);
// Fills an empty table. `options` are those that chose the steps.
void baseline_table(RunSets *side, const TimelineOptions *options, Table *table);
