// What every command does with its table: the user's filters, order and columns.
#pragma once

#include "pipeline/request.h"

// Applies --match, --kind, --sort, --top and --columns. A cut table gets a note of the share that it shows.
bool arrange_table(Table *table, const Request *request, Notes *notes, Error *error);
