// Finds the tables that key_averages().table() printed, in a log of any size.
#pragma once

#include "parsers/input/source.h"
#include "parsers/summary/sheet.h"

// Finding none is no failure.
bool printed_tables_read(Source *source, Sheets *sheets, Error *error);
