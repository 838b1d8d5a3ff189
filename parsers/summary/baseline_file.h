// Reads what tracecsv baseline wrote.
#pragma once

#include "model/side.h"
#include "parsers/summary/sheet.h"

bool sheets_are_baseline(const Sheets *sheets);
// Fills an empty side.
bool sheets_to_baseline(const Sheets *sheets, Side *side, Error *error);
