// The page's bar charts. They are HTML and not SVG, so that their text keeps its size on a narrow screen.
#pragma once

#include "model/table.h"

// A bar for each row of `tracecsv steps`, split into what the device did.
void add_step_chart(Buffer *out, const Table *steps);
// The first rows of timings that are sorted by wall_us.
void add_wall_chart(Buffer *out, const Table *timings);
// From the step time before to the step time after, by the rows of a diff.
void add_waterfall(Buffer *out, const Table *diff);
