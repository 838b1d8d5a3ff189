// A result: typed columns and rows of cells. Every command makes one, and every format prints one.
#pragma once

#include "base/error.h"
#include "base/pool.h"

#include <math.h>

typedef enum {
  COLUMN_TEXT,     // NULL is blank
  COLUMN_LABEL,    // text that is usually a number (a rank, a thread) and sorts like one
  COLUMN_VERBATIM, // a figure as PyTorch prints it, such as -39.00 Mb
  COLUMN_INTEGER,  // BLANK is blank, here and below
  COLUMN_TIME,     // nanoseconds, shown as microseconds
  COLUMN_COUNT,    // thousandths, since a count per step need not be whole
  COLUMN_PERCENT,  // hundredths of a percent
  COLUMN_RATIO,    // thousandths, with all three decimals
  COLUMN_HUGE,     // a double shown as a whole number, for FLOPs; NaN is blank
} ColumnType;

enum { COUNT_UNIT = 1000 };

typedef enum {
  SHOWN,
  MINOR, // shown, but the first to go on a narrow terminal
  EXTRA, // shown only on request
} Visibility;

typedef struct {
  const char *name;
  ColumnType type;
  Visibility visibility;
} Column;

typedef union {
  const char *text;
  int64_t number;
  double real;
} Cell;

typedef struct {
  Vec(Column) columns;
  Vec(Cell) cells;
  size_t row_count;
  Vec(size_t) picked; // the columns to print, if the user chose them
  const char *weight; // the column that best says how much a row matters, or NULL
  bool is_outline;    // rows are a tree in order, with `depth` and `frame` columns; sorting ends that
  Pool texts;         // owns the text of cells and column names
} Table;

static inline bool column_is_text(ColumnType type) {
  return type <= COLUMN_VERBATIM;
}

bool cell_is_blank(ColumnType type, Cell cell);

// All zeros is an empty table. Columns come before rows.
void table_add_columns(Table *table, const Column *columns, size_t count);
// The same for a table that has rows, which get blank cells.
void table_widen(Table *table, const Column *columns, size_t count);
void table_free(Table *table);

// Adds a row of blank cells, valid until the next is added.
Cell *table_add_row(Table *table);

// Adds copies of the rows of a table with the same columns.
void table_copy_rows(Table *table, const Table *from);
// The same, but leaves `from` without rows, which spares the copy where `table` had none.
void table_take_rows(Table *table, Table *from);

static inline Cell *table_row(const Table *table, size_t row) {
  return table->cells.items + row * table->columns.count;
}

// The row with this key, added if it is new. `index` holds the keys, whose text must be the table's own copy.
Cell *table_row_for(Table *table, Pool *index, const void *key, size_t size);

static inline Cell table_text(Table *table, const char *text) {
  return (Cell){.text = pool_keep(&table->texts, text)};
}

// The column's position, in any letter case, or SIZE_MAX.
size_t table_find_column(const Table *table, Slice name);
// Finds a column, or fails with an error that lists the columns.
bool table_require_column(const Table *table, Slice name, size_t *column, Error *error);
// Picks the columns in a list such as "name,calls", or "all".
bool table_pick_columns(Table *table, const char *list, Error *error);
// The positions of the columns to print. The caller frees them.
size_t *table_shown_columns(const Table *table, size_t *count);

typedef struct {
  size_t column;
  bool descending;
} SortKey;

// Stable. Blank cells come last in either direction.
void table_sort(Table *table, const SortKey *keys, size_t key_count);
// `rows` has each row once, in the new order.
void table_reorder(Table *table, const uint32_t *rows);
void table_keep_rows(Table *table, bool (*keep)(void *context, const Cell *row), void *context);
void table_truncate(Table *table, size_t row_count);
bool table_column_is_blank(const Table *table, size_t column);
int64_t table_sum(const Table *table, size_t column);
// Fails if a figure has overflowed.
bool table_check_range(const Table *table, Error *error);
