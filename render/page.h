// A Diagnosis as one HTML file that needs nothing else. Every figure is in the markup: the script only
// draws the timeline, sorts, filters and zooms.
#pragma once

#include "model/diagnosis.h"
#include "render/output.h"

// Picks the columns of the diagnosis's tables, and drops the rows that the page does not show.
void write_page(Output *output, Diagnosis *diagnosis);
