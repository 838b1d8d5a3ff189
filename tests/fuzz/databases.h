// Makes an SQLite file from a fuzzer's bytes, which would hardly ever form one themselves. They choose tables
// and fill their rows, and in the end may overwrite some of the file or cut it.
#pragma once

#include "tests/fuzz/one_reader.h"

#include <sqlite3.h>

typedef struct {
  const char *name, *columns;
} TableLayout;

typedef struct {
  const uint8_t *next, *end;
} Script;

static inline unsigned next_byte(Script *script) {
  return script->next < script->end ? *script->next++ : 0;
}

// Most cells are small numbers, so that the rows of different tables meet.
static inline void bind_cell(Script *script, sqlite3_stmt *insert, int column) {
  enum { SMALL = 200, SHIFTED = 220, NEGATIVE = 230, TEXT = 250 };
  unsigned first = next_byte(script);
  if (first < SMALL) {
    sqlite3_bind_int(insert, column, (int)first);
  } else if (first < NEGATIVE) {
    uint64_t digits = next_byte(script), number = digits << next_byte(script) % 64;
    sqlite3_bind_int64(insert, column, (int64_t)(first < SHIFTED ? number : ~number));
  } else if (first < TEXT) {
    size_t wanted = next_byte(script), length = min_size(wanted, (size_t)(script->end - script->next));
    sqlite3_bind_text(insert, column, (const char *)script->next, (int)length, SQLITE_TRANSIENT);
    script->next += length;
  }
}

static inline void add_row(sqlite3 *database, const TableLayout *table, Script *script) {
  Buffer query = {0};
  buffer_printf(&query, "CREATE TABLE IF NOT EXISTS %s (%s)", table->name, table->columns);
  REQUIRE(sqlite3_exec(database, buffer_text(&query), NULL, NULL, NULL) == SQLITE_OK);
  query.count = 0;
  buffer_printf(&query, "INSERT INTO %s VALUES (?", table->name);
  for (const char *p = table->columns; *p; p++)
    buffer_add(&query, *p == ',' ? ",?" : "");
  buffer_add(&query, ")");
  sqlite3_stmt *insert;
  REQUIRE(sqlite3_prepare_v2(database, buffer_text(&query), -1, &insert, NULL) == SQLITE_OK);
  for (int column = 1; column <= sqlite3_bind_parameter_count(insert); column++)
    bind_cell(script, insert, column);
  sqlite3_step(insert);
  sqlite3_finalize(insert);
  vec_free(&query);
}

// `setup` is SQL for the rows that every such file has.
static inline void read_as_database(ReadTrace *read_trace, const char *setup, const TableLayout *tables,
                                    size_t table_count, const uint8_t *data, size_t size) {
  enum { START_DAMAGE = 255, CUT = 255, MOST_BYTES = 1000 };
  Script script = {data, data + min_size(size, MOST_BYTES)};
  unsigned analysis = next_byte(&script);
  sqlite3 *database;
  REQUIRE(sqlite3_open(":memory:", &database) == SQLITE_OK);
  REQUIRE(sqlite3_exec(database, "PRAGMA page_size = 512", NULL, NULL, NULL) == SQLITE_OK &&
          sqlite3_exec(database, setup, NULL, NULL, NULL) == SQLITE_OK);
  for (unsigned table; script.next < script.end && (table = next_byte(&script)) != START_DAMAGE;)
    add_row(database, &tables[table % table_count], &script);
  sqlite3_int64 length;
  uint8_t *file = sqlite3_serialize(database, "main", &length, 0);
  while (script.next < script.end && length > 0) {
    unsigned high = next_byte(&script), low = next_byte(&script), byte = next_byte(&script);
    sqlite3_int64 offset = (high << 8 | low) % length;
    file[offset] = (uint8_t)byte;
    length = byte == CUT ? offset : length;
  }
  read_and_analyze(read_trace, file, (size_t)length, analysis);
  sqlite3_free(file);
  sqlite3_close(database);
}
