// A printed table or a CSV as rows of text, before its cells are understood.
#pragma once

#include "base/error.h"
#include "base/pool.h"
#include "model/defect.h"

typedef struct {
  Vec(const char *) headers;
  Vec(const char *) cells;              // row by row; "" for an empty one
  Vec(uint64_t) lines;                  // where each row is in the input
  int64_t total_self_cpu, total_device; // from a table's footer, or BLANK
  bool lacks_rows;                      // the text itself shows that rows are left out
} RawTable;

// All the tables of one input. All zeros is none.
typedef struct {
  Vec(RawTable) list;
  Arena texts;
  size_t row_count;
  char delimiter; // of a CSV; NUL for printed tables
  char decimal_mark;
  Defects defects;
} RawTables;

static inline const char **raw_table_row(const RawTable *raw_table, size_t row) {
  return raw_table->cells.items + row * raw_table->headers.count;
}

// Both results may move when another is added.
RawTable *raw_tables_add(RawTables *raw_tables);
// A row of empty cells, or NULL past the limit on rows.
const char **raw_tables_add_row(RawTables *raw_tables, RawTable *raw_table, uint64_t line, Error *error);
// The position of one of our columns, or SIZE_MAX.
size_t raw_table_find_column(const RawTable *raw_table, const char *header);
void raw_tables_free(RawTables *raw_tables);
