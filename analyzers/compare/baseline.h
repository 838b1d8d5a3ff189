// tracecsv baseline: a side as a table to store.
#pragma once

#include "analyzers/compare/run_set.h"

// Adds what a baseline keeps.
void baseline_plan(Plan *plan);
// Fills an empty table.
void baseline_table(const RunSet *side, Table *table);
