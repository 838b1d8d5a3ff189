// Scans the tables of an Nsight Systems export, on several threads, and deals their rows out by process.
// Each process then becomes a trace in its turn, so that only one is ever in memory whole.
#pragma once

#include "base/id_map.h"
#include "parsers/builder/builder.h"
#include "parsers/nsight/spool.h"
#include "parsers/sqlite/database.h"

typedef enum {
  TABLE_KERNELS,
  TABLE_COPIES,
  TABLE_MEMSETS,
  TABLE_GRAPHS,
  TABLE_CALLS,
  TABLE_RANGES,
  TABLE_ALLOCATIONS, // from here on, only some commands read them
  TABLE_OVERHEADS,
  TABLE_EVENT_RECORDS,
  TABLE_SYNCS,
  TABLE_COUNT
} ExportTable;

// The columns of a spooled row. All tables have the first five. A missing value is BLANK.
enum {
  COLUMN_START,
  COLUMN_END,
  COLUMN_OWNER, // the process and the thread
  COLUMN_ID,
  COLUMN_NAME,
  // Of the device's tables.
  COLUMN_DEVICE,
  COLUMN_STREAM,
  KERNEL_REGISTERS,
  KERNEL_STATIC_MEMORY,
  KERNEL_DYNAMIC_MEMORY,
  KERNEL_GRID,
  KERNEL_BLOCK = KERNEL_GRID + 3,
  COPY_BYTES = COLUMN_STREAM + 1,
  COPY_SOURCE,
  COPY_DESTINATION,
  SYNC_EVENT = COLUMN_STREAM + 1,
  ALLOCATION_ADDRESS = COLUMN_DEVICE + 1,
  ALLOCATION_BYTES,
  ALLOCATION_IS_FREE,
  // Of the host's.
  CALL_CLASS = COLUMN_NAME + 1,
  RANGE_KIND = COLUMN_NAME + 1,
  RANGE_SEQUENCE, // these two are -1 if missing
  RANGE_SHAPES,
};

typedef struct {
  int64_t id; // an owner less its thread
  Spool spools[TABLE_COUNT];
} ProcessRows;

// What one thread has read: its share of each table.
typedef struct {
  Vec(ProcessRows) processes;
  IdMap process_index;
  Pool labels;    // the names and shapes of ranges
  int64_t latest; // of its stamps
  bool is_damaged, has_failed;
  Error error;
} Share;

typedef struct {
  Pool strings; // the table StringIds
  IdMap string_index;
  IdMap thread_names; // from an owner to the id of a string
  Vec(Share) shares;
} ExportRows;

enum { THREAD_BITS = 24 };

// The pid or the tid in the low bits of a process's or an owner's id.
static inline int64_t local_id(int64_t id) {
  return id & ((1 << THREAD_BITS) - 1);
}

// Free the rows even if this fails.
bool export_scan(Database *database, const TraceBuilder *builder, ExportRows *rows, Error *error);
void export_free(ExportRows *rows);

// The role of a table's events.
unsigned export_role(ExportTable table);
// `begin` is NULL if there is no such string.
Slice export_string(const ExportRows *rows, int64_t id);
// A share's rows of a process, or NULL.
ProcessRows *share_rows(const Share *share, int64_t process);
