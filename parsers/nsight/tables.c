#include "parsers/nsight/tables.h"

#include "base/parallel.h"
#include "model/limits.h"
#include "parsers/nsight/nvtx_label.h"

#define ACTIVITY(kind) "CUPTI_ACTIVITY_KIND_" kind
#define ON_DEVICE(name) "start,end,globalPid,correlationId," name ",deviceId,streamId"

static const struct {
  const char *name, *columns;
  unsigned role;
} TABLES[TABLE_COUNT] = {
    [TABLE_KERNELS] = {ACTIVITY("KERNEL"),
                       ON_DEVICE(
                           "demangledName") ",registersPerThread,staticSharedMemory,dynamicSharedMemory,"
                                            "gridX,gridY,gridZ,blockX,blockY,blockZ",
                       KIND_KERNEL},
    [TABLE_COPIES] = {ACTIVITY("MEMCPY"), ON_DEVICE("copyKind") ",bytes,srcKind,dstKind", KIND_MEMCPY},
    [TABLE_MEMSETS] = {ACTIVITY("MEMSET"), ON_DEVICE("memKind") ",bytes", KIND_MEMSET},
    [TABLE_GRAPHS] = {ACTIVITY("GRAPH_TRACE"), ON_DEVICE("graphId"), KIND_KERNEL},
    [TABLE_CALLS] = {ACTIVITY("RUNTIME"), "start,end,globalTid,correlationId,nameId,eventClass",
                     KIND_RUNTIME},
    [TABLE_RANGES] = {"NVTX_EVENTS", "start,end,globalTid,text,textId,eventType", KIND_ANNOTATION},
    [TABLE_ALLOCATIONS] =
        {"CUDA_GPU_MEMORY_USAGE_EVENTS",
         "start,start,globalPid,correlationId,memKind,deviceId,address,bytes,memoryOperationType",
         ROLE_ALLOCATION},
    [TABLE_OVERHEADS] = {ACTIVITY("OVERHEAD"), "start,end,globalTid,correlationId,nameId", ROLE_OVERHEAD},
    [TABLE_EVENT_RECORDS] = {ACTIVITY("CUDA_EVENT"), ON_DEVICE("eventId") ",eventSyncId", ROLE_SYNC},
    [TABLE_SYNCS] = {ACTIVITY("SYNCHRONIZATION"), ON_DEVICE("syncType") ",eventSyncId", ROLE_SYNC},
};

enum { BYTES_FOR_A_THREAD = 4 * MIB, MOST_THREADS = 16 };

// How one table of this export is selected.
typedef struct {
  Buffer name, columns; // the name is empty if the table is missing or not needed
  size_t width;
  int64_t first_row, last_row;
} Plan;

typedef struct {
  ExportRows *rows;
  Source *source;
  const TraceNeeds *needs;
  Plan plans[TABLE_COUNT];
} Scan;

// One thread's scan of one table.
typedef struct {
  const Scan *scan;
  Share *share;
  ExportTable table;
  int64_t process;
  Spool *spool; // of that process
} Cursor;

unsigned export_role(ExportTable table) {
  return TABLES[table].role;
}

Slice export_string(const ExportRows *rows, int64_t id) {
  int64_t index = id_map_get(&rows->string_index, id);
  return index == BLANK ? (Slice){0} : pool_slice(&rows->strings, (uint32_t)index);
}

ProcessRows *share_rows(const Share *share, int64_t process) {
  int64_t index = id_map_get(&share->process_index, process);
  return index == BLANK ? NULL : &share->processes.items[index];
}

static void take_string(void *context, Cells cells) {
  ExportRows *rows = context;
  Slice text = cell_text(cells[1]);
  if (text.begin)
    *id_map_at(&rows->string_index, cell_integer(cells[0])) = pool_intern_slice(&rows->strings, text);
}

static void take_thread_name(void *rows, Cells cells) {
  *id_map_at(&((ExportRows *)rows)->thread_names, cell_integer(cells[0])) = cell_integer(cells[1]);
}

static bool choose_spool(Cursor *cursor, int64_t process) {
  Share *share = cursor->share;
  if (!share_rows(share, process)) {
    if (share->processes.count == LIMIT_RANKS) {
      share->has_failed = true;
      return fail(&share->error, "the export passes the limit of %d processes", LIMIT_RANKS);
    }
    *id_map_at(&share->process_index, process) = (int64_t)share->processes.count;
    vec_push(&share->processes, (ProcessRows){.id = process});
  }
  cursor->process = process;
  cursor->spool = &share_rows(share, process)->spools[cursor->table];
  cursor->spool->width = cursor->scan->plans[cursor->table].width;
  return true;
}

static inline void keep_row(Cursor *cursor, const int64_t *row) {
  int64_t process = (int64_t)((uint64_t)or_zero(row[COLUMN_OWNER]) >> THREAD_BITS);
  if ((cursor->spool && process == cursor->process) || choose_spool(cursor, process))
    spool_add(cursor->spool, row);
  if (cursor->table <= TABLE_RANGES)
    cursor->share->latest = max_i64(cursor->share->latest, max_i64(row[COLUMN_START], row[COLUMN_END]));
}

static void take_numbers(void *context, Cells cells) {
  Cursor *cursor = context;
  int64_t row[SPOOL_MOST_COLUMNS] = {0};
  for (size_t i = 0, width = cursor->scan->plans[cursor->table].width; i < width; i++)
    row[i] = cell_integer(cells[i]);
  keep_row(cursor, row);
}

static void take_range(void *context, Cells cells) {
  enum { TEXT = COLUMN_OWNER + 1, TEXT_ID, TYPE };
  enum { PUSH_POP = 59, START_END = 60, IMPORTED_PUSH_POP = 70, IMPORTED_START_END = 71 };
  Cursor *cursor = context;
  int64_t type = cell_integer(cells[TYPE]);
  bool nests = type == PUSH_POP || type == IMPORTED_PUSH_POP;
  if (!nests && type != START_END && type != IMPORTED_START_END)
    return;
  Slice text = cell_text(cells[TEXT]);
  if (!text.begin)
    text = export_string(cursor->scan->rows, cell_integer(cells[TEXT_ID]));
  NvtxLabel label = nvtx_parse_label(text.begin ? text : slice_of("(unnamed range)"));
  Pool *labels = &cursor->share->labels;
  bool has_shapes = label.shapes.begin && cursor->scan->needs->args & ARG_BIT(ARG_SHAPES);
  int64_t row[SPOOL_MOST_COLUMNS] = {
      [COLUMN_START] = cell_integer(cells[COLUMN_START]),
      [COLUMN_END] = cell_integer(cells[COLUMN_END]),
      [COLUMN_OWNER] = cell_integer(cells[COLUMN_OWNER]),
      [COLUMN_ID] = label.op_id,
      [COLUMN_NAME] = pool_intern_slice(labels, label.name),
      [RANGE_KIND] = nests ? label.kind : KIND_OTHER,
      [RANGE_SEQUENCE] = max_i64(label.sequence, -1),
      [RANGE_SHAPES] = has_shapes ? (int64_t)pool_intern_slice(labels, label.shapes) : -1,
  };
  keep_row(cursor, row);
}

static void scan_share(void *context, size_t index) {
  const Scan *scan = context;
  Share *share = &scan->rows->shares.items[index];
  Database database;
  bool succeeded = database_open(&database, scan->source, &share->error);
  for (ExportTable table = 0; table < TABLE_COUNT && succeeded; table++) {
    const Plan *plan = &scan->plans[table];
    uint64_t rows = ((uint64_t)plan->last_row - (uint64_t)plan->first_row) / scan->rows->shares.count,
             first = (uint64_t)plan->first_row + index * rows;
    bool is_last = index + 1 == scan->rows->shares.count;
    if (plan->name.count > 0 && (rows > 0 || is_last))
      succeeded = database_select(&database, table == TABLE_RANGES ? take_range : take_numbers,
                                  &(Cursor){scan, share, .table = table}, &share->error, plan->columns.items,
                                  "%s WHERE rowid BETWEEN %lld AND %lld", plan->name.items, (long long)first,
                                  (long long)(is_last ? INT64_MAX : first + rows - 1));
  }
  vec_each (process, &share->processes)
    for (ExportTable table = 0; table < TABLE_COUNT; table++)
      spool_seal(&process->spools[table]);
  share->has_failed |= !succeeded;
  share->is_damaged = database.is_damaged;
  database_close(&database);
}

static void take_bound(void *bound, Cells cells) {
  *(int64_t *)bound = cell_integer(cells[0]);
}

static void find_table(const Database *database, const char *name, Buffer *found) {
  static const char *const SUFFIXES[] = {"", "_V3", "_V2"};
  for (size_t i = 0; i < COUNT_OF(SUFFIXES) && found->count == 0; i++) {
    buffer_printf(found, "%s%s", name, SUFFIXES[i]);
    if (!database_has(database, buffer_text(found), NULL))
      found->count = 0;
  }
}

// Columns come and go between versions. One that is missing is selected as NULL.
static void choose_columns(const Database *database, const char *wanted, size_t most, Plan *plan) {
  Buffer column = {0};
  for (Slice rest = slice_of(wanted), name; plan->width < most && slice_split(&rest, ',', &name);) {
    column.count = 0;
    buffer_add_slice(&column, name);
    bool is_there = database_has(database, plan->name.items, buffer_text(&column));
    buffer_printf(&plan->columns, is_there ? "%s[%s]" : "%sNULL", plan->width++ ? "," : "", column.items);
  }
  buffer_text(&plan->columns);
  vec_free(&column);
}

static bool make_plan(Database *database, const TraceBuilder *builder, ExportTable table, Plan *plan,
                      Error *error) {
  const uint64_t LAUNCH_ARGS =
      ARG_BIT(ARG_REGISTERS) | ARG_BIT(ARG_SHARED_MEMORY) | ARG_BIT(ARG_GRID) | ARG_BIT(ARG_BLOCK);
  if (builder_keeps(builder, TABLES[table].role))
    find_table(database, TABLES[table].name, &plan->name);
  if (plan->name.count == 0)
    return true;
  bool is_brief = table == TABLE_KERNELS && !(builder->needs->args & LAUNCH_ARGS);
  choose_columns(database, TABLES[table].columns, is_brief ? KERNEL_REGISTERS : SPOOL_MOST_COLUMNS, plan);
  if (table == TABLE_RANGES && builder->needs->args & (ARG_BIT(ARG_SEQUENCE) | ARG_BIT(ARG_SHAPES)))
    plan->width = RANGE_SHAPES + 1;
  bool succeeded = database_select(database, take_bound, &plan->first_row, error, "id",
                                   "(SELECT min(rowid) id FROM %s)", plan->name.items) &&
                   database_select(database, take_bound, &plan->last_row, error, "id",
                                   "(SELECT max(rowid) id FROM %s)", plan->name.items);
  plan->last_row = max_i64(plan->first_row, plan->last_row);
  return succeeded;
}

bool export_scan(Database *database, const TraceBuilder *builder, ExportRows *rows, Error *error) {
  Scan scan = {rows, database->source, .needs = builder->needs};
  database_select(database, take_thread_name, rows, error, "globalTid, nameId", "ThreadNames"); // if any
  bool succeeded = database_select(database, take_string, rows, error, "id, value", "StringIds");
  for (ExportTable table = 0; table < TABLE_COUNT && succeeded; table++)
    succeeded = make_plan(database, builder, table, &scan.plans[table], error);
  size_t threads = min_size(min_size(builder->recipient->threads, MOST_THREADS),
                            1 + database->source->size / BYTES_FOR_A_THREAD);
  if (succeeded) {
    vec_extend(&rows->shares, max_size(threads, 1), (Share){.latest = BLANK});
    parallel_for((unsigned)threads, rows->shares.count, scan_share, &scan);
  }
  vec_each (share, &rows->shares) {
    database->is_damaged |= share->is_damaged;
    succeeded = succeeded && (!share->has_failed || fail(error, "%s", share->error.message));
  }
  for (ExportTable table = 0; table < TABLE_COUNT; table++) {
    vec_free(&scan.plans[table].name);
    vec_free(&scan.plans[table].columns);
  }
  return succeeded;
}

void export_free(ExportRows *rows) {
  vec_each (share, &rows->shares) {
    vec_each (process, &share->processes)
      for (ExportTable table = 0; table < TABLE_COUNT; table++)
        vec_free(&process->spools[table].bytes);
    vec_free(&share->processes);
    id_map_free(&share->process_index);
    pool_free(&share->labels);
  }
  vec_free(&rows->shares);
  pool_free(&rows->strings);
  id_map_free(&rows->string_index);
  id_map_free(&rows->thread_names);
}
