// Reads what tracecsv baseline wrote.
#pragma once

#include "model/summary.h"
#include "parsers/summary/raw_table.h"

bool raw_tables_are_baseline(const RawTables *raw_tables);
// Fills a summary, which must be all zeros, for each type of step that the baseline has.
bool raw_tables_to_baseline(const RawTables *raw_tables, Summary of_type[STEP_TYPE_COUNT], Error *error);
