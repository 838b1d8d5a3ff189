// A printed table or a CSV as rows of text, before its cells are understood.
#pragma once

#include "base/error.h"
#include "base/pool.h"
#include "model/oddity.h"

typedef struct {
  Vec(const char *) headers;
  Vec(const char *) cells;              // row by row; "" for an empty one
  Vec(uint64_t) lines;                  // where each row is in the input
  int64_t total_self_cpu, total_device; // from a table's footer, or BLANK
  bool lacks_rows;                      // the text itself shows that rows are left out
} Sheet;

// All the sheets of one input. All zeros is none.
typedef struct {
  Vec(Sheet) list;
  Arena texts;
  size_t row_count;
  char delimiter; // of a CSV; NUL for printed tables
  char decimal_mark;
  Oddities oddities;
} Sheets;

static inline const char **sheet_row(const Sheet *sheet, size_t row) {
  return sheet->cells.items + row * sheet->headers.count;
}

// Both results may move when another is added.
Sheet *sheets_add(Sheets *sheets);
// A row of empty cells, or NULL past the limit on rows.
const char **sheets_add_row(Sheets *sheets, Sheet *sheet, uint64_t line, Error *error);
// The position of one of our columns, or SIZE_MAX.
size_t sheet_find_column(const Sheet *sheet, const char *header);
void sheets_free(Sheets *sheets);
