// What a summary file holds of one trace: named tables, each packed on its own, so that a command unpacks
// only those that it needs. docs/many-machines.md has the layout.
#pragma once

#include "base/error.h"
#include "base/pool.h"

typedef enum {
  FIELD_NUMBER, // 64 bits
  FIELD_SMALL,  // 32 bits, or an enum
  FIELD_FLAG,
  FIELD_REAL,
  FIELD_TEXT, // may be NULL
} FieldType;

typedef struct {
  const char *name;
  FieldType type;
  size_t offset;
} StoredField;

// How the rows of a table lie in memory. Columns go by name, so that a later release can add some.
typedef struct {
  const StoredField *fields;
  size_t field_count, row_size;
  const void *blank; // has the values of columns that a table lacks
} RowLayout;

#define LAYOUT_OF(fields, blank) ((RowLayout){(fields), COUNT_OF(fields), sizeof(blank), &(blank)})

// For rows that are each one int64_t, or one text.
extern const RowLayout NUMBER_LIST, TEXT_LIST;

typedef struct {
  Slice packed;
  size_t size; // once unpacked
} StoredTable;

// All zeros is empty.
typedef struct StoredTrace {
  Pool texts, names;
  Vec(uint32_t) table_of_name;
  Vec(StoredTable) tables;
  Pool written; // the packed tables of a trace that is being made; equal ones are stored once
} StoredTrace;

void stored_trace_free(StoredTrace *stored);

// A name holds no tab or line feed, and is used once.
void stored_put(StoredTrace *stored, const char *name, RowLayout layout, const void *rows, size_t count);
void stored_trace_write(StoredTrace *stored, Buffer *out);

// `bytes` are what stored_trace_write gave, and must outlast `stored`.
bool stored_trace_open(StoredTrace *stored, Slice bytes, Error *error);
bool stored_has(const StoredTrace *stored, const char *name);
// The caller frees the rows, whose text is borrowed. NULL on failure. A table that is absent has no rows.
void *stored_get(const StoredTrace *stored, const char *name, RowLayout layout, size_t *count, Error *error);
// The same for a table of exactly one row.
bool stored_get_one(const StoredTrace *stored, const char *name, RowLayout layout, void *row, Error *error);

typedef enum { RECALL_DONE, RECALL_ABSENT, RECALL_FAILED } Recall;

// Replaces `out` with the name of a table that belongs to a part of the trace.
static inline const char *stored_name(Buffer *out, const char *part, const char *table) {
  return buffer_set_path(out, part, table);
}

// Returns false.
bool fail_as_damaged_summary(Error *error);
