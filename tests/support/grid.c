#include "tests/support/grid.h"

#include "tests/support/shell.h"

#include <csv.h>
#include <math.h>

static void take_cell(void *bytes, size_t length, void *grid) {
  const char *text = length ? keep(strndup(bytes, length)) : "";
  vec_push(&((Grid *)grid)->cells, text + (text[0] == '\'' && text[1] && strchr("=+-@", text[1])));
}

static void take_row(int terminator, void *context) {
  Grid *grid = context;
  grid->rows += grid->columns > 0;
  grid->columns = grid->columns ? grid->columns : grid->cells.count;
  cr_assert(grid->cells.count == (grid->rows + 1) * grid->columns, "row %zu is ragged", grid->rows);
}

static int is_never_space(unsigned char c) {
  return 0;
}

Grid grid_of(const char *csv) {
  Grid grid = {0};
  struct csv_parser parser;
  csv_init(&parser, CSV_STRICT);
  csv_set_space_func(&parser, is_never_space);
  cr_assert(csv_parse(&parser, csv, strlen(csv), take_cell, take_row, &grid) == strlen(csv),
            "not CSV: %.500s", csv);
  csv_fini(&parser, take_cell, take_row, &grid);
  csv_free(&parser);
  keep(grid.cells.items);
  return grid;
}

const char *grid_cell(const Grid *grid, size_t row, const char *column) {
  for (size_t i = 0; i < grid->columns; i++)
    if (strcmp(grid->cells.items[i], column) == 0)
      return grid->cells.items[(row + 1) * grid->columns + i];
  return NULL;
}

int64_t grid_figure(const Grid *grid, size_t row, const char *column) {
  const char *cell = grid_cell(grid, row, column);
  cr_assert(cell, "no column %s", column);
  cr_assert(*cell, "%s is blank in row %zu", column, row);
  return llroundl(strtold(cell, NULL) * 1000);
}

int64_t grid_sum(const Grid *grid, const char *column) {
  int64_t sum = 0;
  size_t figures = 0;
  for (size_t row = 0; row < grid->rows; row++) {
    if (compare_text(grid_cell(grid, row, column), "") != 0) {
      sum += grid_figure(grid, row, column);
      figures++;
    }
  }
  cr_assert(figures > 0, "%s holds no figure", column);
  return sum;
}

const char *cell_of(const char *csv, const char *key, const char *column) {
  Grid grid = grid_of(csv);
  for (size_t row = 0; row < grid.rows; row++)
    if (strcmp(grid.cells.items[(row + 1) * grid.columns], key) == 0 && grid_cell(&grid, row, column))
      return grid_cell(&grid, row, column);
  return "(no such row or column)";
}

static bool fits(const Grid *actual, size_t row, const Grid *wanted, size_t wanted_row) {
  for (size_t i = 0; i < wanted->columns; i++) {
    const char *column = wanted->cells.items[i], *want = grid_cell(wanted, wanted_row, column);
    if (!*want || strcmp(column, "file") == 0)
      continue;
    if (strcmp(column, "side") == 0) {
      if (contains_any(grid_cell(actual, row, "kind"), "kernel|memcpy|memset") !=
          (strcmp(want, "device") == 0))
        return false;
    } else if (strcmp(column, "name") == 0 || strcmp(column, "stack") == 0
                   ? compare_text(grid_cell(actual, row, column), want) != 0
                   : compare_text(grid_cell(actual, row, column), "") == 0 ||
                         grid_figure(actual, row, column) != grid_figure(wanted, wanted_row, column)) {
      return false;
    }
  }
  return true;
}

void expect_rows(const char *actual_text, const char *wanted_text, const char *file) {
  Grid actual = grid_of(actual_text), wanted = grid_of(wanted_text);
  bool *is_taken = keep(NEW_ZEROED(bool, actual.rows));
  for (size_t want = 0; want < wanted.rows; want++) {
    if (file && compare_text(grid_cell(&wanted, want, "file"), file) != 0)
      continue;
    size_t row = 0;
    while (row < actual.rows && (is_taken[row] || !fits(&actual, row, &wanted, want)))
      row++;
    cr_expect(row < actual.rows, "no row like line %zu (%s) in:\n%.2000s", want + 2,
              wanted.cells.items[(want + 1) * wanted.columns], actual_text);
    if (row < actual.rows)
      is_taken[row] = true;
  }
  for (size_t row = 0; row < actual.rows; row++)
    cr_expect(is_taken[row], "the row of %s is not expected in:\n%.2000s",
              actual.cells.items[(row + 1) * actual.columns], actual_text);
}
