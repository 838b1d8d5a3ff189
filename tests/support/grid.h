// CSV output, parsed for assertions. It lasts as long as the test.
#pragma once

#include "base/text.h"

typedef struct {
  Vec(const char *) cells; // the header first
  size_t columns, rows;
} Grid;

Grid grid_of(const char *csv);
// NULL if there is no such column.
const char *grid_cell(const Grid *grid, size_t row, const char *column);
// A figure in thousandths, so that times compare to the nanosecond. A blank fails the test.
int64_t grid_figure(const Grid *grid, size_t row, const char *column);
// Passes over blanks, but fails the test if there is nothing else.
int64_t grid_sum(const Grid *grid, const char *column);
// A cell of the first row whose first cell is `key`.
const char *cell_of(const char *csv, const char *key, const char *column);

// Expects just the rows of `wanted`, in any order, with each of their cells that is not blank. A `side`
// column stands for the kind, and only the rows with this `file` count, unless that is NULL.
void expect_rows(const char *actual, const char *wanted, const char *file);
