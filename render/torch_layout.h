// Timings in the words and layout of PyTorch's key_averages().table().
#pragma once

#include "model/breakdown.h"
#include "render/output.h"

// Fills an empty table with PyTorch's headers and cells for a table of timings.
void torch_cells(const Table *timings, TimingTotals totals, Table *cells);
void write_torch_table(Output *output, const Table *cells, TimingTotals totals);
