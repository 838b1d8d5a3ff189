// Splits a row of a printed table into cells. Cells overflow their columns and pasting changes the spacing,
// so they are told by their form, not their position.
#pragma once

#include "parsers/summary/fields.h"

enum { MOST_PRINTED_COLUMNS = 24 };

typedef struct {
  Field fields[MOST_PRINTED_COLUMNS];
  size_t count;
} PrintedColumns;

// Fills one slice for each column. False if the line is no whole row.
bool printed_row_split(const PrintedColumns *columns, Slice line, Slice cells[MOST_PRINTED_COLUMNS]);
// Whether a line has the figures of a row, though it may not be a whole one.
bool printed_row_is_likely(Slice line);
// The position of a key's column, or SIZE_MAX.
size_t printed_key_column(const PrintedColumns *columns, Dimension key);
