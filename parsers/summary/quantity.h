// Numbers as tables and spreadsheets write them: 1.581ms, -39.00 Mb, 54,53%, 1.234.567,5
#pragma once

#include "model/table.h"
#include "parsers/summary/raw_table.h"

typedef struct {
  int64_t value;     // in the column type's unit; BLANK for an empty cell
  int64_t precision; // the value of its last digit
  bool has_unit;
} Quantity;

// With no unit, a time is in microseconds and a size in bytes.
bool quantity_parse(Slice text, ColumnType type, char decimal_mark, Quantity *quantity);
// For a count too large for 64 bits, times 10^exponent. NaN for an empty cell.
bool quantity_parse_huge(Slice text, int exponent, char decimal_mark, double *value);

// Sets `raw_tables->decimal_mark` from what the cells show. Fails where 1,234 could be either number.
bool raw_tables_find_decimal_mark(RawTables *raw_tables, Error *error);
