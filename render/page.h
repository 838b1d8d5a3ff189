// An Overview as one HTML file that needs nothing else. Every figure is in the markup: the script only
// sorts, filters and zooms.
#pragma once

#include "model/overview.h"
#include "render/output.h"

// Picks the columns of the overview's tables, and drops the rows that the page does not show.
void write_page(Output *output, Overview *overview);
