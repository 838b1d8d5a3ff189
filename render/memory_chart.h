// The page's chart of memory over time.
#pragma once

#include "model/table.h"

// Draws the devices with the highest peaks in the table of `tracecsv memory --timeline`.
void add_memory_charts(Buffer *out, const Table *levels);
