// What every command does with its table: the user's filters, order and columns, then a format.
#pragma once

#include "cli/options.h"
#include "render/output.h"

// Applies --match, --kind, --sort, --top and --columns. A cut table gets a note of the share that it shows.
bool arrange_table(Table *table, const Options *options, Notes *notes, Error *error);
// In one of TABLE_FORMATS.
void write_table(Output *output, const Table *table, Format format);
// A copy of a --sort or --columns list with our names for PyTorch's, or NULL for NULL. The caller frees it.
char *with_our_column_names(const char *list);
