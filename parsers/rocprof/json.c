#include "parsers/rocprof/json.h"

#include "base/id_map.h"
#include "model/limits.h"
#include "parsers/builder/finish.h"
#include "parsers/builder/numbers.h"
#include "parsers/rocprof/json_walk.h"
#include "parsers/rocprof/records.h"

static const char ROOT_KEY[] = "rocprofiler-sdk-tool";

// A record as it is written: its agents are handles, and numbers stand for its name.
typedef struct {
  RocprofRecord record;
  int64_t kind, operation, kernel;
} Entry;

// The tables that a record points into.
enum { HAS_PID = 1, HAS_AGENTS = 2, HAS_STRINGS = 4, HAS_SYMBOLS = 8, HAS_ALL = 15 };

typedef struct {
  JsonWalk *walk;
  Rocprof rocprof;
  int64_t pid;
  Pool texts;
  IdMap kernel_names, kernel_registers, kind_names, operation_names, messages, devices;
  unsigned tables;
  Vec(Entry) waiting; // only where a tool has sorted the keys
} Process;

bool rocprof_json_recognizes(Slice head) {
  head = slice_visible(head);
  if (!slice_starts_with(head, "{"))
    return false;
  head = slice_trim((Slice){head.begin + 1, head.end});
  return slice_starts_with(head, "\"") && slice_starts_with((Slice){head.begin + 1, head.end}, ROOT_KEY);
}

static bool is_key(const JsonWalk *walk, const char *key) {
  return slice_equals(walk->key, key);
}

// One member of an object, such as {"handle": 7}; or the number that older versions write in its place.
static int64_t read_inner(JsonWalk *walk, const char *key) {
  if (!walk_has_more(walk) || *walk->window.unread.begin != '{')
    return walk_integer(walk);
  int64_t value = BLANK;
  for (walk_enter(walk, '{'); walk_member(walk);) {
    if (is_key(walk, key))
      value = walk_integer(walk);
    else
      walk_skip(walk);
  }
  return value;
}

static int64_t keep_text(Process *process) {
  return pool_intern_slice(&process->texts, walk_text(process->walk));
}

// Calls `read` inside each object of an array.
static void each_object(Process *process, void (*read)(Process *process, int64_t index)) {
  JsonWalk *walk = process->walk;
  if (walk_enter(walk, '['))
    for (int64_t index = 0; walk_item(walk); index++)
      if (walk_enter(walk, '{'))
        read(process, index);
}

static void read_agent(Process *process, int64_t index) {
  JsonWalk *walk = process->walk;
  Trace *trace = &process->rocprof.builder->trace;
  int64_t handle = BLANK, device = index, units = BLANK;
  uint32_t name = 0;
  while (walk_member(walk)) {
    if (is_key(walk, "id"))
      handle = read_inner(walk, "handle");
    else if (is_key(walk, "gpu_index"))
      device = walk_integer(walk);
    else if (is_key(walk, "cu_count"))
      units = walk_integer(walk);
    else if (is_key(walk, "product_name"))
      name = builder_text(process->rocprof.builder, walk_text(walk));
    else
      walk_skip(walk);
  }
  *id_map_at(&process->devices, handle) = device;
  if (device >= 0 && device < LIMIT_RANKS) // a CPU has none
    vec_push(&trace->devices, (DeviceDescription){device, BLANK, positive_or_blank(units, INT32_MAX), name});
}

static void read_symbol(Process *process, int64_t index) {
  JsonWalk *walk = process->walk;
  int64_t id = index, name = BLANK, registers = BLANK;
  while (walk_member(walk)) {
    if (is_key(walk, "kernel_id"))
      id = walk_integer(walk);
    else if (is_key(walk, "formatted_kernel_name"))
      name = keep_text(process);
    else if (is_key(walk, "arch_vgpr_count"))
      registers = walk_integer(walk);
    else
      walk_skip(walk);
  }
  *id_map_at(&process->kernel_names, id) = name;
  *id_map_at(&process->kernel_registers, id) = registers;
}

static int64_t operation_key(int64_t kind, int64_t operation) {
  return (kind & INT32_MAX) << 32 | (operation & UINT32_MAX);
}

static void read_kind(Process *process, int64_t kind) {
  JsonWalk *walk = process->walk;
  while (walk_member(walk)) {
    if (is_key(walk, "kind"))
      *id_map_at(&process->kind_names, kind) = keep_text(process);
    else if (!is_key(walk, "operations"))
      walk_skip(walk);
    else if (walk_enter(walk, '['))
      for (int64_t operation = 0; walk_item(walk); operation++)
        *id_map_at(&process->operation_names, operation_key(kind, operation)) = keep_text(process);
  }
}

static void read_message(Process *process, int64_t index) {
  JsonWalk *walk = process->walk;
  int64_t correlation = index, text = BLANK;
  while (walk_member(walk)) {
    if (is_key(walk, "key"))
      correlation = walk_integer(walk);
    else if (is_key(walk, "value"))
      text = keep_text(process);
    else
      walk_skip(walk);
  }
  *id_map_at(&process->messages, correlation) = text;
}

static void read_strings(Process *process) {
  JsonWalk *walk = process->walk;
  for (bool is_inside = walk_enter(walk, '{'); is_inside && walk_member(walk);) {
    if (is_key(walk, "buffer_records"))
      each_object(process, read_kind);
    else if (is_key(walk, "marker_api"))
      each_object(process, read_message);
    else
      walk_skip(walk);
  }
}

static void read_dimensions(JsonWalk *walk, int64_t sizes[3]) {
  for (bool is_inside = walk_enter(walk, '{'); is_inside && walk_member(walk);) {
    int axis = is_key(walk, "x") ? 0 : is_key(walk, "y") ? 1 : 2;
    sizes[axis] = walk_integer(walk);
  }
}

static void read_dispatch(JsonWalk *walk, Entry *entry) {
  RocprofRecord *record = &entry->record;
  for (bool is_inside = walk_enter(walk, '{'); is_inside && walk_member(walk);) {
    if (is_key(walk, "agent_id"))
      record->device = read_inner(walk, "handle");
    else if (is_key(walk, "queue_id"))
      record->queue = read_inner(walk, "handle");
    else if (is_key(walk, "kernel_id"))
      entry->kernel = walk_integer(walk);
    else if (is_key(walk, "group_segment_size"))
      record->shared_memory = walk_integer(walk);
    else if (is_key(walk, "workgroup_size"))
      read_dimensions(walk, record->workgroup);
    else if (is_key(walk, "grid_size"))
      read_dimensions(walk, record->grid);
    else
      walk_skip(walk);
  }
}

static void read_entry(JsonWalk *walk, Entry *entry) {
  RocprofRecord *record = &entry->record;
  for (bool is_inside = walk_enter(walk, '{'); is_inside && walk_member(walk);) {
    if (is_key(walk, "kind"))
      entry->kind = walk_integer(walk);
    else if (is_key(walk, "operation"))
      entry->operation = walk_integer(walk);
    else if (is_key(walk, "start_timestamp"))
      record->start = walk_integer(walk);
    else if (is_key(walk, "end_timestamp"))
      record->end = walk_integer(walk);
    else if (is_key(walk, "thread_id"))
      record->tid = walk_integer(walk);
    else if (is_key(walk, "correlation_id"))
      record->correlation = read_inner(walk, "internal");
    else if (is_key(walk, "stream_id"))
      record->stream = read_inner(walk, "handle");
    else if (is_key(walk, "dispatch_info"))
      read_dispatch(walk, entry);
    else if (is_key(walk, "dst_agent_id"))
      record->device = read_inner(walk, "handle");
    else if (is_key(walk, "src_agent_id"))
      record->source_device = read_inner(walk, "handle");
    else if (is_key(walk, "bytes"))
      record->bytes = walk_integer(walk);
    else
      walk_skip(walk);
  }
}

static Slice text_of(const Process *process, const IdMap *map, int64_t id) {
  int64_t text = id_map_get(map, id);
  return text == BLANK ? (Slice){0} : pool_slice(&process->texts, (uint32_t)text);
}

static void add_entry(Process *process, Entry entry) {
  RocprofRecord *record = &entry.record;
  Slice domain = text_of(process, &process->kind_names, entry.kind);
  if (record->role == KIND_ANNOTATION && domain.begin)
    record->role = rocprof_role_of_domain(domain);
  if (record->role == KIND_KERNEL) {
    record->name = text_of(process, &process->kernel_names, entry.kernel);
    record->registers = id_map_get(&process->kernel_registers, entry.kernel);
  } else if (record->role == KIND_ANNOTATION) {
    record->name = text_of(process, &process->messages, record->correlation);
  }
  if (record->role != KIND_KERNEL && !record->name.begin)
    record->name = text_of(process, &process->operation_names, operation_key(entry.kind, entry.operation));
  record->pid = process->pid;
  record->device = id_map_get(&process->devices, record->device);
  record->source_device = id_map_get(&process->devices, record->source_device);
  rocprof_add(&process->rocprof, record);
}

static bool read_list(Process *process, unsigned role, Error *error) {
  JsonWalk *walk = process->walk;
  TraceBuilder *builder = process->rocprof.builder;
  for (bool is_inside = walk_enter(walk, '['); is_inside && walk_item(walk);) {
    Entry entry = {rocprof_record(role), BLANK, BLANK, BLANK};
    read_entry(walk, &entry);
    if (!builder_count_record(builder, error))
      return false;
    if (walk_is_sound(walk) && process->tables != HAS_ALL && entry.record.start != BLANK)
      vec_push(&process->waiting, entry);
    else if (walk_is_sound(walk))
      add_entry(process, entry);
  }
  return true;
}

static bool read_records(Process *process, Error *error) {
  JsonWalk *walk = process->walk;
  for (bool is_inside = walk_enter(walk, '{'); is_inside && walk_member(walk);) {
    unsigned role = rocprof_role_of_category(walk->key);
    if (role == ROLE_UNKNOWN)
      walk_skip(walk);
    else if (!read_list(process, role, error))
      return false;
  }
  return true;
}

static bool read_member(Process *process, Error *error) {
  JsonWalk *walk = process->walk;
  if (is_key(walk, "buffer_records"))
    return read_records(process, error);
  if (is_key(walk, "metadata")) {
    process->pid = read_inner(walk, "pid");
    process->tables |= HAS_PID;
  } else if (is_key(walk, "agents")) {
    each_object(process, read_agent);
    process->tables |= HAS_AGENTS;
  } else if (is_key(walk, "strings")) {
    read_strings(process);
    process->tables |= HAS_STRINGS;
  } else if (is_key(walk, "kernel_symbols")) {
    each_object(process, read_symbol);
    process->tables |= HAS_SYMBOLS;
  } else {
    walk_skip(walk);
  }
  return true;
}

static bool read_process(JsonWalk *walk, TraceBuilder *builder, Error *error) {
  if (trace_has_work(&builder->trace) && !builder_hand_over(builder, error))
    return false;
  Process process = {walk, .rocprof.builder = builder, .pid = BLANK};
  bool succeeded = true;
  for (bool is_inside = walk_enter(walk, '{'); succeeded && is_inside && walk_member(walk);)
    succeeded = read_member(&process, error);
  vec_each (entry, &process.waiting)
    add_entry(&process, *entry);
  rocprof_finish(&process.rocprof);
  IdMap *maps[] = {&process.kernel_names,    &process.kernel_registers, &process.kind_names,
                   &process.operation_names, &process.messages,         &process.devices};
  for (size_t i = 0; i < COUNT_OF(maps); i++)
    id_map_free(maps[i]);
  pool_free(&process.texts);
  vec_free(&process.waiting);
  return succeeded;
}

static bool read_document(JsonWalk *walk, TraceBuilder *builder, Error *error) {
  walk->is_damaged |= !walk_enter(walk, '{');
  while (walk_member(walk)) {
    if (!is_key(walk, ROOT_KEY))
      walk_skip(walk);
    else if (walk_enter(walk, '['))
      while (walk_item(walk))
        if (!read_process(walk, builder, error))
          return false;
  }
  return true;
}

bool rocprof_json_read(Source *source, TraceBuilder *builder, Error *error) {
  JsonWalk walk = {.window = window_on(source, error)};
  builder->place_unit = "record";
  window_skip_order_mark(&walk.window);
  bool succeeded = true;
  while (succeeded && walk_has_more(&walk))
    succeeded = read_document(&walk, builder, error);
  if (walk.is_cut)
    defects_note(&builder->trace.defects, DEFECT_CUT_SHORT, window_offset(&walk.window));
  else if (walk.is_damaged)
    builder_note(builder, DEFECT_LOST_RECORD);
  walk_free(&walk);
  return succeeded && !walk.window.failed && rocprof_check_has_events(builder, error);
}
