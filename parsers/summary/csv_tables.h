// Reads CSV files of timings, as tracecsv, a script or a spreadsheet saved them.
#pragma once

#include "parsers/input/source.h"
#include "parsers/summary/raw_table.h"

// The delimiter, if one of the text's first lines is a header with a name and a figure; else NUL.
char csv_find_delimiter(Slice head);
// Each header starts a table, so that files may be concatenated.
bool csv_read_raw_tables(Source *source, char delimiter, RawTables *raw_tables, Error *error);
