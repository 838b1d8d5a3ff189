// The readers of inputs that hold totals, not events: CSVs, and the tables that PyTorch prints.
#pragma once

#include "parsers/input/source.h"
#include "parsers/summary/raw_table.h"

bool totals_csv_recognizes(Slice head);
// Both fail, saying what the input seems to be, if they find no row.
bool totals_read_csv(Source *source, RawTables *raw_tables, Error *error);
bool totals_read_text(Source *source, RawTables *raw_tables, Error *error);
