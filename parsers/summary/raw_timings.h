// Understands a table's cells as timings.
#pragma once

#include "model/breakdown.h"
#include "parsers/summary/raw_table.h"

// Adds the tables from `first` up to `end` to an empty breakdown. Several are numbered under BY_TABLE.
bool raw_tables_to_timings(RawTables *raw_tables, size_t first, size_t end, Breakdown *timings, Error *error);
// The cells as they were printed, under PyTorch's headers. False if the headers are not PyTorch's.
bool raw_tables_printed_cells(const RawTables *raw_tables, Table *table);
