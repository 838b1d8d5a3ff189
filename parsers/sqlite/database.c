#include "parsers/sqlite/database.h"

#include "model/limits.h"
#include "parsers/sqlite/source_files.h"

#include <stdarg.h>

bool database_recognizes(Slice head) {
  static const char SIGNATURE[] = "SQLite format 3";
  return slice_length(head) >= sizeof SIGNATURE && memcmp(head.begin, SIGNATURE, sizeof SIGNATURE) == 0;
}

static uint64_t big_endian(const char *bytes, size_t count) {
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++)
    value = value << 8 | (unsigned char)bytes[i];
  return value;
}

static bool check_length(Database *database, Error *error) {
  enum { PAGE_SIZE_AT = 16, PAGE_COUNT_AT = 28, HEADER_BYTES = 100, LARGEST_PAGE = 65536 };
  char header[HEADER_BYTES] = "";
  size_t length;
  if (!source_read_at(database->source, 0, header, sizeof header, &length, error))
    return false;
  uint64_t page_size = big_endian(header + PAGE_SIZE_AT, 2), pages = big_endian(header + PAGE_COUNT_AT, 4);
  database->is_cut =
      length < sizeof header || pages * (page_size == 1 ? LARGEST_PAGE : page_size) > database->source->size;
  return true;
}

bool database_open(Database *database, Source *source, Error *error) {
  *database = (Database){.source = source};
  if (!check_length(database, error))
    return false;
  int status = source_files_open(source, &database->connection);
  sqlite3 *connection = database->connection;
  if (status == SQLITE_OK) {
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    // Despite its name, this only lets SQLite read the pages that a cut file still has.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, database->is_cut, NULL);
    sqlite3_drop_modules(connection, NULL);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, LIMIT_EVENT_BYTES);
    status = sqlite3_exec(connection, "PRAGMA cell_size_check = ON; SELECT count(*) FROM sqlite_master", NULL,
                          NULL, NULL);
  }
  return status == SQLITE_OK ||
         fail(error, "the SQLite file is %s, and none of it can be read (%s); copy or export it again",
              database->is_cut ? "cut short" : "damaged", sqlite3_errstr(status));
}

void database_close(Database *database) {
  sqlite3_close(database->connection);
  database->connection = NULL;
}

void database_note_damage(const Database *database, TraceBuilder *builder) {
  if (database->is_cut || database->source->was_cut)
    defects_note(&builder->trace.defects, DEFECT_CUT_SHORT, database->source->size);
  else if (database->is_damaged)
    builder_note(builder, DEFECT_LOST_RECORD);
}

bool database_has(const Database *database, const char *table, const char *column) {
  return sqlite3_table_column_metadata(database->connection, "main", table, column, NULL, NULL, NULL, NULL,
                                       NULL) == SQLITE_OK;
}

typedef struct {
  TakeCells *take;
  void *context;
  uint64_t rows_left; // pages that point to one another could repeat their rows without end
} Selection;

static void take_row(sqlite3_context *call, int count, sqlite3_value **cells) {
  (void)count;
  Selection *selection = sqlite3_user_data(call);
  if (selection->rows_left-- == 0)
    sqlite3_result_error_code(call, SQLITE_CORRUPT);
  else
    selection->take(selection->context, cells);
}

static void end_rows(sqlite3_context *call) {
  (void)call;
}

// The rows go to an aggregate function, which costs far less than stepping out of SQLite for each.
bool database_select(Database *database, TakeCells *take, void *context, Error *error, const char *columns,
                     const char *rest, ...) {
  va_list arguments;
  va_start(arguments, rest);
  char *query = sqlite3_mprintf("SELECT take(%s) FROM %z", columns, sqlite3_vmprintf(rest, arguments));
  va_end(arguments);
  Selection selection = {take, context, database->source->size / 4};
  sqlite3_stmt *statement = NULL;
  sqlite3_create_function(database->connection, "take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &selection, NULL,
                          take_row, end_rows);
  bool fits = sqlite3_prepare_v2(database->connection, query, -1, &statement, NULL) == SQLITE_OK ||
              fail(error, "its tables are not as expected: %s", sqlite3_errmsg(database->connection));
  database->is_damaged |= fits && sqlite3_step(statement) != SQLITE_ROW;
  sqlite3_finalize(statement);
  sqlite3_free(query);
  return fits;
}

static void note_found(void *found, Cells cells) {
  (void)cells;
  *(bool *)found = true;
}

bool database_may_hold(Source *source, const char *pattern) {
  Database database = {0};
  Error ignored;
  bool found = false,
       is_whole = database_open(&database, source, &ignored) &&
                  database_select(&database, note_found, &found, &ignored, "name",
                                  "sqlite_master WHERE type = 'table' AND name GLOB %Q", pattern) &&
                  !database.is_damaged;
  database_close(&database);
  return found || !is_whole;
}
