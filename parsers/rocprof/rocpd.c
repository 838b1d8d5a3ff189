#include "parsers/rocprof/rocpd.h"

#include "parsers/builder/finish.h"
#include "parsers/builder/launchers.h"
#include "parsers/rocprof/records.h"
#include "parsers/sqlite/database.h"

#include <jansson.h>

static const char STRINGS_TABLE[] = "rocpd_string";

// The columns of each selection start alike.
enum { START, END, CORRELATION, NAME, FIRST_OWN };
enum { PID = FIRST_OWN, TID, DOMAIN, EXTRA_DATA };
enum { DEVICE = FIRST_OWN, STREAM, QUEUE, SOURCE_DEVICE, BYTES };
enum { WORKGROUP = QUEUE + 1, GRID = WORKGROUP + 3, SHARED_MEMORY = GRID + 3, REGISTERS };

typedef struct {
  Database database;
  Rocprof rocprof;
  Pool suffixes; // "_" and a process's uuid
} Reading;

bool rocpd_confirms(Source *source) {
  return database_may_hold(source, "rocpd_info_process*");
}

static RocprofRecord start_record(Rocprof *rocprof, unsigned role, Cells cells) {
  RocprofRecord record = rocprof_record(role);
  record.start = cell_integer(cells[START]);
  record.end = cell_integer(cells[END]);
  record.correlation = cell_integer(cells[CORRELATION]);
  record.name = cell_text(cells[NAME]);
  if (kind_is_device(role)) {
    record.device = cell_integer(cells[DEVICE]);
    record.stream = cell_integer(cells[STREAM]);
    record.queue = cell_integer(cells[QUEUE]);
  }
  rocprof->builder->place++;
  return record;
}

static void take_region(void *rocprof, Cells cells) {
  Slice domain = cell_text(cells[DOMAIN]);
  RocprofRecord record =
      start_record(rocprof, domain.begin ? rocprof_role_of_domain(domain) : KIND_RUNTIME, cells);
  record.pid = cell_integer(cells[PID]);
  record.tid = cell_integer(cells[TID]);
  Slice extra = record.role == KIND_ANNOTATION ? cell_text(cells[EXTRA_DATA]) : (Slice){0};
  json_t *data = extra.begin ? json_loadb(extra.begin, slice_length(extra), 0, NULL) : NULL;
  const char *message = json_string_value(json_object_get(data, "message"));
  record.name = message ? slice_of(message) : record.name;
  rocprof_add(rocprof, &record);
  json_decref(data);
}

static void take_kernel(void *rocprof, Cells cells) {
  RocprofRecord record = start_record(rocprof, KIND_KERNEL, cells);
  for (int i = 0; i < 3; i++) {
    record.workgroup[i] = cell_integer(cells[WORKGROUP + i]);
    record.grid[i] = cell_integer(cells[GRID + i]);
  }
  record.shared_memory = cell_integer(cells[SHARED_MEMORY]);
  record.registers = cell_integer(cells[REGISTERS]);
  rocprof_add(rocprof, &record);
}

static void take_copy(void *rocprof, Cells cells) {
  RocprofRecord record = start_record(rocprof, KIND_MEMCPY, cells);
  record.source_device = cell_integer(cells[SOURCE_DEVICE]);
  record.bytes = cell_integer(cells[BYTES]);
  rocprof_add(rocprof, &record);
}

// Each "@" stands for the suffix. A row's id is its rowid. It is the event's stack_id that ties work to its
// launch; its correlation_id is one that users may set.
#define JOIN(table, name, id) " LEFT JOIN rocpd_" table "@ " name " ON " name ".rowid = " id
#define ROWS_OF(table) "rocpd_" table "@ r" JOIN("event", "event", "r.event_id")
#define TIMES "r.start, r.[end], event.stack_id, "

static const struct {
  const char *table, *columns, *rows;
  TakeCells *take;
} SELECTIONS[] = {
    {"rocpd_region@", TIMES "name.string, process.pid, thread.tid, domain.string, event.extdata",
     ROWS_OF("region") JOIN("string", "name", "r.name_id") JOIN("string", "domain", "event.category_id")
         JOIN("info_process", "process", "r.pid") JOIN("info_thread", "thread", "r.tid"),
     take_region},
    {"rocpd_kernel_dispatch@",
     TIMES "symbol.display_name, agent.type_index, r.stream_id, r.queue_id, r.workgroup_size_x, "
           "r.workgroup_size_y, r.workgroup_size_z, r.grid_size_x, r.grid_size_y, r.grid_size_z",
     ROWS_OF("kernel_dispatch") JOIN("info_kernel_symbol", "symbol", "r.kernel_id")
         JOIN("info_agent", "agent", "r.agent_id"),
     take_kernel},
    {"rocpd_memory_copy@",
     TIMES "name.string, destination.type_index, r.stream_id, r.queue_id, source.type_index, r.size",
     ROWS_OF("memory_copy") JOIN("string", "name", "r.name_id") JOIN("info_agent", "source", "r.src_agent_id")
         JOIN("info_agent", "destination", "r.dst_agent_id"),
     take_copy},
};

static const char *spell(Buffer *out, const char *pattern, const char *suffix) {
  out->count = 0;
  for (Slice rest = slice_of(pattern), piece; slice_split(&rest, '@', &piece);)
    buffer_printf(out, "%.*s%s", (int)slice_length(piece), piece.begin, rest.begin ? suffix : "");
  return buffer_text(out);
}

static void take_environment(void *context, Cells cells) {
  Slice text = cell_text(cells[0]);
  json_t *variables = text.begin ? json_loadb(text.begin, slice_length(text), 0, NULL) : NULL;
  Environment environment = {0};
  for (void *member = json_object_iter(variables); member;
       member = json_object_iter_next(variables, member)) {
    const char *value = json_string_value(json_object_iter_value(member));
    environment_add(&environment, slice_of(json_object_iter_key(member)), slice_of(value ? value : ""));
  }
  json_decref(variables);
  Placement placement = environment_placement(&environment);
  TraceBuilder *builder = context;
  builder->trace.rank = placement.rank;
  builder->trace.world_size = placement.world_size;
}

static void take_host(void *builder, Cells cells) {
  ((TraceBuilder *)builder)->trace.host_name = builder_text(builder, cell_text(cells[0]));
}

static void take_device(void *context, Cells cells) {
  TraceBuilder *builder = context;
  vec_push(&builder->trace.devices, (DeviceDescription){cell_integer(cells[0]), BLANK, BLANK,
                                                        builder_text(builder, cell_text(cells[1]))});
}

// A file that lacks one of these is read without it.
static void describe_process(Database *database, const char *suffix, TraceBuilder *builder) {
  Error ignored;
  database_select(database, take_environment, builder, &ignored, "environment", "rocpd_info_process%s",
                  suffix);
  database_select(database, take_host, builder, &ignored, "hostname", "rocpd_info_node%s", suffix);
  database_select(database, take_device, builder, &ignored, "type_index, product_name",
                  "rocpd_info_agent%s WHERE type = 'GPU'", suffix);
}

static bool read_process(Reading *reading, const char *suffix, Error *error) {
  Database *database = &reading->database;
  Buffer text = {0}, columns = {0};
  bool has_resources =
           database_has(database, spell(&text, "rocpd_kernel_dispatch@", suffix), "group_segment_size") &&
           database_has(database, spell(&text, "rocpd_info_kernel_symbol@", suffix), "arch_vgpr_count"),
       succeeded = true;
  for (size_t i = 0; i < COUNT_OF(SELECTIONS) && succeeded; i++) {
    if (!database_has(database, spell(&text, SELECTIONS[i].table, suffix), NULL))
      continue;
    spell(&columns, SELECTIONS[i].columns, suffix);
    if (SELECTIONS[i].take == take_kernel)
      buffer_add(&columns, has_resources ? ", r.group_segment_size, symbol.arch_vgpr_count" : ", NULL, NULL");
    succeeded = database_select(database, SELECTIONS[i].take, &reading->rocprof, error, buffer_text(&columns),
                                "%s", spell(&text, SELECTIONS[i].rows, suffix));
  }
  if (!succeeded)
    error_locate(error, "this is another version of rocpd than 3; convert it with `rocpd convert -f csv`");
  rocprof_finish(&reading->rocprof);
  describe_process(database, suffix, reading->rocprof.builder);
  database_note_damage(database, reading->rocprof.builder);
  vec_free(&text);
  vec_free(&columns);
  return succeeded;
}

static void take_suffix(void *suffixes, Cells cells) {
  Slice name = cell_text(cells[0]);
  if (name.begin && slice_starts_with(name, STRINGS_TABLE))
    pool_intern_slice(suffixes, (Slice){name.begin + strlen(STRINGS_TABLE), name.end});
}

bool rocpd_read(Source *source, TraceBuilder *builder, Error *error) {
  Reading reading = {.rocprof.builder = builder};
  builder->place_unit = "record";
  // The names go into queries, so only plain ones will do.
  bool succeeded = source_make_seekable(source, error) && database_open(&reading.database, source, error) &&
                   database_select(&reading.database, take_suffix, &reading.suffixes, error, "name",
                                   "sqlite_master WHERE type = 'table' AND name NOT GLOB '*[^0-9A-Za-z_]*'");
  for (uint32_t i = 0; i < pool_count(&reading.suffixes) && succeeded; i++)
    succeeded = (!trace_has_work(&builder->trace) || builder_hand_over(builder, error)) &&
                read_process(&reading, pool_text(&reading.suffixes, i), error);
  database_close(&reading.database);
  pool_free(&reading.suffixes);
  return succeeded && rocprof_check_has_events(builder, error);
}
