// tracecsv baseline: a side as a table to store.
#pragma once

#include "model/baseline_format.h"

// Fills an empty table.
void baseline_table(const Side *side, Table *table);
