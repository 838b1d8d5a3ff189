#include "parsers/rocprof/records.h"

#include "parsers/builder/numbers.h"
#include "parsers/nsight/nvtx_label.h"

RocprofRecord rocprof_record(unsigned role) {
  return (RocprofRecord){role,
                         .start = BLANK,
                         .end = BLANK,
                         .correlation = BLANK,
                         .pid = BLANK,
                         .tid = BLANK,
                         .device = BLANK,
                         .source_device = BLANK,
                         .stream = BLANK,
                         .queue = BLANK,
                         .bytes = BLANK,
                         .grid = {BLANK, BLANK, BLANK},
                         .workgroup = {BLANK, BLANK, BLANK},
                         .registers = BLANK,
                         .shared_memory = BLANK};
}

unsigned rocprof_role_of_domain(Slice domain) {
  static const char MARKER[] = "MARKER_CORE";
  domain.end = domain.begin + min_size(slice_length(domain), strlen(MARKER));
  return slice_equals_ignoring_case(domain, MARKER) ? KIND_ANNOTATION : KIND_RUNTIME;
}

unsigned rocprof_role_of_category(Slice category) {
  static const struct {
    const char *name;
    Kind kind;
  } CATEGORIES[] = {{"kernel_dispatch", KIND_KERNEL}, {"memory_copy", KIND_MEMCPY},
                    {"marker_api", KIND_ANNOTATION},  {"hip_api", KIND_RUNTIME},
                    {"hsa_api", KIND_RUNTIME},        {"rccl_api", KIND_RUNTIME},
                    {"rocdecode_api", KIND_RUNTIME},  {"rocjpeg_api", KIND_RUNTIME}};
  for (size_t i = 0; i < COUNT_OF(CATEGORIES); i++)
    if (slice_equals(category, CATEGORIES[i].name))
      return CATEGORIES[i].kind;
  return ROLE_UNKNOWN;
}

int64_t rocprof_agent_number(Slice text) {
  while (text.begin < text.end && !is_digit(*text.begin))
    text.begin++;
  const char *end = text.begin;
  while (end < text.end && is_digit(*end))
    end++;
  int64_t number;
  return decimal_parse(text.begin, end, 0, &number) ? number : BLANK;
}

static uint32_t thread_of(Rocprof *rocprof, int64_t pid, int64_t tid) {
  int64_t lane[] = {or_zero(pid), or_zero(tid)};
  uint32_t index = pool_intern(&rocprof->lanes, lane, sizeof lane);
  if (index == rocprof->threads.count)
    vec_push(&rocprof->threads, builder_numbered_thread(rocprof->builder, lane[0], lane[1]));
  return rocprof->threads.items[index];
}

// Its Perfetto files name a kernel by the symbol of its descriptor.
static Slice without_symbol_ending(Slice name) {
  const char *const ENDINGS[] = {" [clone .kd]", " (.kd)", ".kd"};
  for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
    if (slice_ends_with(name, ENDINGS[i]))
      name.end -= strlen(ENDINGS[i]);
  return name;
}

// A grid is given in blocks, as for CUDA.
static void set_launch_args(TraceBuilder *builder, EventRef kernel, const RocprofRecord *record) {
  builder_set_number(builder, kernel, ARG_REGISTERS, record->registers);
  builder_set_number(builder, kernel, ARG_SHARED_MEMORY, record->shared_memory);
  int64_t blocks[3];
  for (int i = 0; i < 3; i++) {
    if (record->grid[i] <= 0 || record->workgroup[i] <= 0)
      return;
    blocks[i] = (record->grid[i] - 1) / record->workgroup[i] + 1;
  }
  builder_set_sizes(builder, kernel, ARG_GRID, blocks);
  builder_set_sizes(builder, kernel, ARG_BLOCK, record->workgroup);
}

// A copy belongs to the device at one of its ends. One within the host is no device's work.
static void add_work(Rocprof *rocprof, const RocprofRecord *record, Event event) {
  TraceBuilder *builder = rocprof->builder;
  bool is_copy = record->role == KIND_MEMCPY, ends_on_host = is_copy && slice_find(record->name, "_TO_HOST");
  int64_t device = ends_on_host && record->source_device != BLANK ? record->source_device : record->device,
          stream = record->stream != BLANK ? record->stream : record->queue;
  builder->trace.has_final_kinds = true; // a blit is a dispatch, as in rocprofv3's own sums
  event.name = builder_text(builder, without_symbol_ending(record->name));
  event.thread = thread_of(rocprof, device, stream);
  if (ends_on_host && slice_find(record->name, "HOST_TO_")) {
    builder_add(builder, KIND_OTHER, event);
    return;
  }
  EventRef added = builder_add(builder, record->role, event);
  builder_set_number_as_text(builder, added, ARG_STREAM, or_zero(stream));
  if (is_copy)
    builder_set_number(builder, added, ARG_BYTES, record->bytes);
  else
    set_launch_args(builder, added, record);
}

// A marker with no length is a mark, not a range.
static void add_range(Rocprof *rocprof, const RocprofRecord *record, Event event) {
  if (event.duration == 0)
    return;
  NvtxLabel label = nvtx_parse_label(record->name);
  event.id = label.op_id;
  event.name = builder_text(rocprof->builder, label.name);
  EventRef added = builder_add(rocprof->builder, label.kind, event);
  builder_set_number(rocprof->builder, added, ARG_SEQUENCE, label.sequence);
  if (label.shapes.begin && builder_wants(rocprof->builder, ARG_SHAPES))
    builder_set_arg(added, ARG_SHAPES, builder_text(rocprof->builder, label.shapes));
  rocprof->has_ops |= label.kind == KIND_OP;
}

void rocprof_add(Rocprof *rocprof, const RocprofRecord *record) {
  TraceBuilder *builder = rocprof->builder;
  Event event = {record->start, .id = record->correlation};
  if (!record->name.begin || record->start == BLANK || record->end == BLANK ||
      __builtin_sub_overflow(record->end, record->start, &event.duration)) {
    builder_note(builder, DEFECT_LOST_RECORD);
    return;
  }
  if (kind_is_device(record->role)) {
    add_work(rocprof, record, event);
    return;
  }
  event.thread = thread_of(rocprof, record->pid, record->tid);
  if (record->role == KIND_ANNOTATION) {
    add_range(rocprof, record, event);
  } else {
    event.name = builder_text(builder, record->name);
    builder_add(builder, KIND_RUNTIME, event);
  }
}

void rocprof_finish(Rocprof *rocprof) {
  if (rocprof->has_ops)
    nvtx_mark_backward_ops(rocprof->builder);
  rocprof->has_ops = false;
  pool_free(&rocprof->lanes);
  vec_free(&rocprof->threads);
}

bool rocprof_check_has_events(const TraceBuilder *builder, Error *error) {
  const Trace *trace = &builder->trace;
  return trace_has_work(trace) || builder->number > 1 ||
         defects_first_loss(&trace->defects) != DEFECT_COUNT ||
         fail(error, "rocprofv3 recorded no kernels, copies, calls or markers; run it with --runtime-trace");
}
