// Understands a sheet's cells as timings.
#pragma once

#include "model/breakdown.h"
#include "parsers/summary/sheet.h"

// Adds the sheets from `first` up to `end` to an empty breakdown. Several are numbered under BY_TABLE.
bool sheets_to_timings(Sheets *sheets, size_t first, size_t end, Breakdown *timings, Error *error);
// The cells as they were printed, under PyTorch's headers. False if the headers are not PyTorch's.
bool sheets_printed_cells(const Sheets *sheets, Table *table);
