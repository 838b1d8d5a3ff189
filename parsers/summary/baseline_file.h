// Reads what tracecsv baseline wrote.
#pragma once

#include "model/summary.h"
#include "parsers/summary/sheet.h"

bool sheets_are_baseline(const Sheets *sheets);
// Fills an summary of all zeros.
bool sheets_to_baseline(const Sheets *sheets, Summary *summary, Error *error);
