// The page's flame graph. Each box knows its place in the whole, so zooming only moves the window.
#pragma once

#include "model/table.h"

// Draws the outline of `tracecsv stacks --metric wall`, with as many of the narrow boxes as fit.
void add_zooming_flames(Buffer *out, const Table *stacks, size_t most_bytes, bool keeps_only_root);
