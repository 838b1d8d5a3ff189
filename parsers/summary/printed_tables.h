// Finds the tables that key_averages().table() printed, in a log of any size.
#pragma once

#include "parsers/input/source.h"
#include "parsers/summary/raw_table.h"

// Finding none is no failure.
bool printed_tables_read(Source *source, RawTables *raw_tables, Error *error);
