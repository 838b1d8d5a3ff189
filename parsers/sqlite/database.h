// Reads the tables of an SQLite file, which may be damaged or hostile: nothing is written, and no view,
// trigger or virtual table is run. Several threads may each open the same source.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

#include <sqlite3.h>

typedef struct {
  sqlite3 *connection;
  Source *source;
  bool is_cut;     // it is shorter than its header says
  bool is_damaged; // a selection ended early
} Database;

bool database_recognizes(Slice head);
// Whether it has a table whose name matches a GLOB pattern, or is too damaged to tell.
bool database_may_hold(Source *source, const char *pattern);

// The source must be seekable. Close the database even if this fails.
bool database_open(Database *database, Source *source, Error *error);
void database_close(Database *database);

// Tells a trace that was read from it that rows may be missing, if they may.
void database_note_damage(const Database *database, TraceBuilder *builder);

// With a NULL column, whether the table is there.
bool database_has(const Database *database, const char *table, const char *column);

typedef sqlite3_value *const *Cells;
typedef void TakeCells(void *context, Cells cells);

// Calls `take` for each row of "SELECT columns FROM rest". `rest` is a format of sqlite3_mprintf.
// It fails if the query does not fit the tables. Damage only ends the rows, and sets `is_damaged`.
bool database_select(Database *database, TakeCells *take, void *context, Error *error, const char *columns,
                     const char *rest, ...);

// BLANK for anything but an integer.
static inline int64_t cell_integer(sqlite3_value *cell) {
  return sqlite3_value_type(cell) == SQLITE_INTEGER ? sqlite3_value_int64(cell) : BLANK;
}

// `begin` is NULL for NULL. It lasts until `take` returns.
static inline Slice cell_text(sqlite3_value *cell) {
  if (sqlite3_value_type(cell) == SQLITE_NULL)
    return (Slice){0};
  const char *text = (const char *)sqlite3_value_text(cell);
  return text ? (Slice){text, text + sqlite3_value_bytes(cell)} : slice_of("");
}
