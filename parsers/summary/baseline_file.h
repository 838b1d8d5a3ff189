// Reads what tracecsv baseline wrote.
#pragma once

#include "model/summary.h"
#include "parsers/summary/sheet.h"

bool sheets_are_baseline(const Sheets *sheets);
// Fills a summary, which must be all zeros, for each type of step that the baseline has.
bool sheets_to_baseline(const Sheets *sheets, Summary of_type[STEP_TYPE_COUNT], Error *error);
