#include "parsers/nsight/process.h"

#include "parsers/builder/numbers.h"
#include "parsers/nsight/allocations.h"

typedef struct {
  const ExportRows *rows;
  TraceBuilder *builder;
  int64_t process, latest;
  bool keeps_ids;
  const Share *share; // the one in hand
  // What has been made already: names by what a row has for them, and threads.
  IdMap names, threads, streams;
  Vec(uint32_t) labels;
  IdMap record_calls, record_streams; // of CUDA events, by their sync id
  Allocations allocations;
  Buffer text;
} Process;

static const char *name_at(const char *const *names, size_t count, int64_t index) {
  return index >= 0 && (size_t)index < count && names[index] ? names[index] : "Unknown";
}

static const char *memory_kind(int64_t kind) {
  static const char *const NAMES[] = {"Pageable", "Pinned",        "Device",        "Array",
                                      "Managed",  "Device Static", "Managed Static"};
  return name_at(NAMES, COUNT_OF(NAMES), kind);
}

// From 11 on they are the migrations of unified memory.
static const char *copy_kind(int64_t kind) {
  static const char *const NAMES[] = {NULL,   "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
                                      "DtoA", "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD"};
  return name_at(NAMES, COUNT_OF(NAMES), kind);
}

static const char *sync_kind(int64_t kind) {
  static const char *const NAMES[] = {NULL, "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync"};
  return name_at(NAMES, COUNT_OF(NAMES), kind);
}

// cudaLaunchKernel_v7000 names a version of CUDA. The _v2 of cuMemAlloc_v2 is part of the name.
static Slice without_version(Slice name) {
  const char *digits = name.end;
  while (digits > name.begin && is_digit(digits[-1]))
    digits--;
  if (name.end - digits >= 4 && digits - name.begin > 2 && digits[-2] == '_' && digits[-1] == 'v')
    name.end = digits - 2;
  return name;
}

static Slice spell_name(Process *process, ExportTable table, const int64_t *row) {
  Buffer *text = &process->text;
  int64_t name = row[COLUMN_NAME];
  text->count = 0;
  if (table == TABLE_COPIES)
    buffer_printf(text, "Memcpy %s (%s -> %s)", copy_kind(name), memory_kind(row[COPY_SOURCE]),
                  memory_kind(row[COPY_DESTINATION]));
  else if (table == TABLE_MEMSETS)
    buffer_printf(text, "Memset (%s)", memory_kind(name));
  else if (table == TABLE_GRAPHS)
    buffer_printf(text, "CUDA graph %jd", (intmax_t)or_zero(name));
  else if (table == TABLE_SYNCS)
    buffer_add(text, sync_kind(name));
  if (text->count > 0)
    return buffer_slice(text);
  Slice string = export_string(process->rows, name);
  return table == TABLE_CALLS ? without_version(string) : string;
}

static uint32_t label_id(Process *process, int64_t label) {
  uint32_t *id = &process->labels.items[label];
  if (*id == NONE)
    *id = builder_text(process->builder, pool_slice(&process->share->labels, (uint32_t)label));
  return *id;
}

// NONE if the string is missing.
static uint32_t name_id(Process *process, ExportTable table, const int64_t *row) {
  if (table == TABLE_RANGES)
    return label_id(process, row[COLUMN_NAME]);
  int64_t key = row[COLUMN_NAME];
  if (table == TABLE_COPIES)
    key = (key & 0xFFFF) << 32 | (row[COPY_SOURCE] & 0xFFFF) << 16 | (row[COPY_DESTINATION] & 0xFFFF);
  int64_t *id = id_map_at(&process->names, key);
  if (*id == BLANK) {
    Slice name = spell_name(process, table, row);
    *id = name.begin ? builder_text(process->builder, name) : NONE;
  }
  return (uint32_t)*id;
}

static uint32_t thread_id(Process *process, const int64_t *row) {
  int64_t tid = local_id(row[COLUMN_OWNER]), *id = id_map_at(&process->threads, tid);
  if (*id == BLANK) {
    const Trace *trace = &process->builder->trace;
    uint32_t thread = builder_numbered_thread(process->builder, local_id(process->process), tid);
    Slice name = export_string(process->rows, id_map_get(&process->rows->thread_names, row[COLUMN_OWNER]));
    if (name.begin)
      builder_name_thread(process->builder, slice_of(trace_pid(trace, thread)),
                          slice_of(trace_tid(trace, thread)), name);
    *id = thread;
  }
  return (uint32_t)*id;
}

// CUPTI writes -1, for no stream, as an unsigned number.
static int64_t stream_of(const int64_t *row) {
  return (int32_t)row[COLUMN_STREAM];
}

static uint32_t stream_id(Process *process, const int64_t *row) {
  int64_t device = row[COLUMN_DEVICE] & INT32_MAX,
          *id = id_map_at(&process->streams, device << 32 | (row[COLUMN_STREAM] & UINT32_MAX));
  if (*id == BLANK)
    *id = builder_numbered_thread(process->builder, device, stream_of(row));
  return (uint32_t)*id;
}

static void set_device_args(Process *process, ExportTable table, EventRef event, const int64_t *row) {
  TraceBuilder *builder = process->builder;
  builder_set_number_as_text(builder, event, ARG_STREAM, stream_of(row));
  if (table == TABLE_COPIES || table == TABLE_MEMSETS) {
    builder_set_number(builder, event, ARG_BYTES, row[COPY_BYTES]);
  } else if (table == TABLE_KERNELS) {
    int64_t shared_memory = row[KERNEL_STATIC_MEMORY];
    add_recorded(&shared_memory, row[KERNEL_DYNAMIC_MEMORY]);
    builder_set_number(builder, event, ARG_REGISTERS, row[KERNEL_REGISTERS]);
    builder_set_number(builder, event, ARG_SHARED_MEMORY, shared_memory);
    builder_set_sizes(builder, event, ARG_GRID, &row[KERNEL_GRID]);
    builder_set_sizes(builder, event, ARG_BLOCK, &row[KERNEL_BLOCK]);
  } else if (table == TABLE_SYNCS) {
    builder_set_number(builder, event, ARG_AWAITED_RECORD,
                       id_map_get(&process->record_calls, row[SYNC_EVENT]));
    builder_set_number_as_text(builder, event, ARG_AWAITED_STREAM,
                               id_map_get(&process->record_streams, row[SYNC_EVENT]));
  }
}

static void set_range_args(Process *process, EventRef event, const int64_t *row) {
  if (builder_wants(process->builder, ARG_SEQUENCE) && row[RANGE_SEQUENCE] >= 0)
    builder_set_arg(event, ARG_SEQUENCE, row[RANGE_SEQUENCE]);
  if (builder_wants(process->builder, ARG_SHAPES) && row[RANGE_SHAPES] >= 0)
    builder_set_arg(event, ARG_SHAPES, label_id(process, row[RANGE_SHAPES]));
}

// Says whether the row is an event, and keeps what later rows need of it.
static bool is_event(Process *process, ExportTable table, const int64_t *row) {
  enum { BACKTRACE_CLASS = 67 }; // repeats a call
  if (table == TABLE_EVENT_RECORDS && row[SYNC_EVENT] > 0) {
    *id_map_at(&process->record_calls, row[SYNC_EVENT]) = row[COLUMN_ID];
    *id_map_at(&process->record_streams, row[SYNC_EVENT]) = stream_of(row);
  }
  if (table == TABLE_SYNCS) // without the records, it would not say what it waits for
    return process->record_calls.has_ids;
  return table == TABLE_CALLS ? row[CALL_CLASS] != BACKTRACE_CLASS : table != TABLE_EVENT_RECORDS;
}

static void add_row(Process *process, ExportTable table, const int64_t *row) {
  TraceBuilder *builder = process->builder;
  int64_t end = row[COLUMN_END];
  if (table == TABLE_RANGES && end == BLANK) {
    end = process->latest;
    builder_note(builder, DEFECT_OPEN_RANGE);
  }
  if (table == TABLE_GRAPHS)
    builder_note(builder, DEFECT_WHOLE_GRAPH);
  unsigned role = table == TABLE_RANGES ? (unsigned)row[RANGE_KIND] : export_role(table);
  bool is_on_device = kind_is_device(role) || role == ROLE_SYNC;
  Event event = {.start = row[COLUMN_START],
                 .id = process->keeps_ids ? row[COLUMN_ID] : BLANK,
                 .name = name_id(process, table, row),
                 .thread = is_on_device ? stream_id(process, row) : thread_id(process, row)};
  if (event.name == NONE || event.start == BLANK || end == BLANK ||
      __builtin_sub_overflow(end, event.start, &event.duration)) {
    builder_note(builder, DEFECT_LOST_RECORD);
    return;
  }
  EventRef added = builder_add(builder, role, event);
  if (is_on_device)
    set_device_args(process, table, added, row);
  else if (table == TABLE_RANGES)
    set_range_args(process, added, row);
}

static bool add_spool(Process *process, ExportTable table, Spool *spool, Error *error) {
  TraceBuilder *builder = process->builder;
  process->labels.count = 0;
  if (table == TABLE_RANGES)
    vec_extend(&process->labels, pool_count(&process->share->labels), NONE);
  while (spool_take(spool)) {
    if (!builder_count_record(builder, error))
      return false;
    if (table == TABLE_ALLOCATIONS)
      allocations_add(&process->allocations, spool->row);
    else if (is_event(process, table, spool->row))
      add_row(process, table, spool->row);
  }
  vec_free(&spool->bytes);
  return true;
}

bool process_add_events(ExportRows *rows, int64_t id, bool keeps_ids, TraceBuilder *builder, Error *error) {
  Process process = {rows, builder, id, .latest = BLANK, .keeps_ids = keeps_ids};
  vec_each (share, &rows->shares)
    process.latest = max_i64(process.latest, share->latest);
  bool succeeded = true;
  for (ExportTable table = 0; table < TABLE_COUNT; table++) {
    vec_each (share, &rows->shares) {
      ProcessRows *found = share_rows(process.share = share, id);
      succeeded = succeeded && (!found || add_spool(&process, table, &found->spools[table], error));
    }
    id_map_free(&process.names);
  }
  if (succeeded && keeps_ids)
    allocations_give(&process.allocations, local_id(id), builder);
  vec_free(&process.allocations);
  id_map_free(&process.threads);
  id_map_free(&process.streams);
  id_map_free(&process.record_calls);
  id_map_free(&process.record_streams);
  vec_free(&process.labels);
  vec_free(&process.text);
  return succeeded;
}
