// Adds printed tables and timings CSVs to what traces reduce to.
#pragma once

#include "model/summary.h"

// Fails if the table is not split as `into` must be.
bool breakdown_add_table(Breakdown *into, const Breakdown *table, const char *file, Error *error);
// Fails if `into` has taken on splits from a table, which a trace would not have.
bool breakdown_check_trace(const Breakdown *into, Error *error);
