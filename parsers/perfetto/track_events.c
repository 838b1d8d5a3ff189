// Ordinarily an end closes the innermost open span in order of time, which the builder sees to. Two writers
// put spans that cross on one track, and only the order of the file pairs those. PyTorch writes many begins,
// then their ends in the same order. rocprofv3 writes each end straight after its begin.
#include "parsers/perfetto/events.h"

// The first two are Perfetto's numbers.
enum { BEGIN = 1, END = 2, COMPLETE = 100, ASYNC_BEGIN, ASYNC_END };

typedef struct {
  uint64_t type, track;
  uint32_t name; // NONE if its iid is unknown
  Slice category;
  int64_t duration, async_id;
  const Field *fields;
} TrackEvent;

// Traces that were converted from Chrome's JSON have its phases.
static void read_legacy(const Field *legacy, TrackEvent *event) {
  enum { PHASE = 2, MICROSECONDS = 3, ID = 6, LOCAL_ID = 10, GLOBAL_ID = 11 };
  static const uint8_t TYPES[128] = {
      ['B'] = BEGIN, ['E'] = END, ['X'] = COMPLETE, ['b'] = ASYNC_BEGIN, ['e'] = ASYNC_END};
  for (Field field = fields_in(legacy); next_field(&field);) {
    if (field.number == PHASE && field.value < COUNT_OF(TYPES) && TYPES[field.value])
      event->type = TYPES[field.value];
    else if (field.number == MICROSECONDS)
      event->duration = (int64_t)(field.value * 1000);
    else if (field.number == ID || field.number == LOCAL_ID || field.number == GLOBAL_ID)
      event->async_id = (int64_t)field.value;
  }
}

static void read_category(PerfettoTrace *trace, const Field *field, TrackEvent *event) {
  uint64_t iid = field->value;
  if (field->type == WIRE_BYTES) // a packed list
    read_varint(&(Slice){field->bytes.begin, field->bytes.end}, &iid);
  uint32_t text = sequences_text(&trace->sequences, INTERNED_CATEGORY, iid);
  event->category = pool_slice(&trace->builder->trace.strings, text == NONE ? 0 : text);
}

static TrackEvent read_event(PerfettoTrace *trace, const Field *fields, uint64_t default_track) {
  enum { CATEGORY_IID = 3, LEGACY = 6, TYPE = 9, NAME_IID = 10, TRACK = 11, CATEGORY = 22, NAME = 23 };
  TrackEvent event = {.track = default_track, .category = slice_of(""), .fields = fields};
  for (Field field = fields_in(fields); next_field(&field);) {
    if (field.number == TYPE)
      event.type = field.value;
    else if (field.number == TRACK)
      event.track = field.value;
    else if (field.number == NAME_IID)
      event.name = sequences_text(&trace->sequences, INTERNED_NAME, field.value);
    else if (field.number == NAME)
      event.name = builder_text(trace->builder, field.bytes);
    else if (field.number == CATEGORY_IID)
      read_category(trace, &field, &event);
    else if (field.number == CATEGORY)
      event.category = field.bytes;
    else if (field.number == LEGACY)
      read_legacy(&field, &event);
  }
  return event;
}

static int64_t find_id(PerfettoTrace *trace, const Field *fields, unsigned role) {
  const char *id_key = dialect_id_key(role);
  Slice key;
  for (Field arg = fields_in(fields); id_key && next_arg(&trace->args, &arg, &key);)
    if (slice_equals(key, id_key))
      return arg_integer(&trace->args, &arg);
  return BLANK;
}

static void set_args(PerfettoTrace *trace, const Field *fields, unsigned role, EventRef added) {
  TraceBuilder *builder = trace->builder;
  uint64_t wanted = added.table ? trace->wanted_args[role] : 0;
  Slice key;
  for (Field field = fields_in(fields); wanted && next_arg(&trace->args, &field, &key);) {
    for (uint64_t args = dialect_match_args(key, wanted, builder->needs); args; args &= args - 1) {
      Arg arg = (Arg)__builtin_ctzll(args);
      builder_set_arg(added, arg,
                      arg < ARG_FIRST_TEXT ? arg_integer(&trace->args, &field)
                                           : builder_text(builder, arg_text(&trace->args, &field)));
    }
  }
}

// A track is named as in "COMPUTE Agent [1] QUEUE [0] (GPU)", unless it is a stream's.
static void begin_rocprof(PerfettoTrace *trace, Track *track, const TrackEvent *event, unsigned role,
                          int64_t time) {
  RocprofRecord record = rocprof_record(role);
  record.start = time;
  const Pool *strings = &trace->builder->trace.strings;
  Slice key, track_name = pool_slice(strings, track->name);
  record.name = pool_slice(strings, event->name);
  record.pid = tracks_pid(&trace->tracks, track);
  record.tid = track_tid(track);
  record.device = slice_starts_with(track_name, "STREAM") ? BLANK : rocprof_agent_number(track_name);
  for (Field arg = fields_in(event->fields); next_arg(&trace->args, &arg, &key);) {
    if (slice_equals(key, "corr_id"))
      record.correlation = arg_integer(&trace->args, &arg);
    else if (slice_equals(key, "tid"))
      record.tid = arg_integer(&trace->args, &arg);
    else if (slice_equals(key, "stream_ID") || slice_equals(key, "stream_id"))
      record.stream = arg_integer(&trace->args, &arg);
    else if (slice_equals(key, "queue"))
      record.queue = arg_integer(&trace->args, &arg);
    else if (slice_equals(key, "copy_bytes"))
      record.bytes = arg_integer(&trace->args, &arg);
    else if (slice_equals(key, "agent") || slice_equals(key, "dst_agent"))
      record.device = rocprof_agent_number(arg_text(&trace->args, &arg));
    else if (slice_equals(key, "src_agent"))
      record.source_device = rocprof_agent_number(arg_text(&trace->args, &arg));
  }
  vec_push(&track->records, record);
}

// PyTorch gives these two no category.
static unsigned role_of_pytorch_track(const PerfettoTrace *trace, const Track *track) {
  const char *name = trace_text(&trace->builder->trace, track->name);
  return strcmp(name, "Overhead") == 0  ? ROLE_OVERHEAD
         : starts_with(name, "stream ") ? ROLE_SYNC
                                        : ROLE_UNKNOWN;
}

static void begin_in_order(PerfettoTrace *trace, Track *track, const Field *fields, unsigned role,
                           Event span) {
  TraceBuilder *builder = trace->builder;
  if (role == KIND_OP && builder_keeps(builder, ROLE_COMM_CALL) &&
      dialect_role_of_name(pool_slice(&builder->trace.strings, span.name)) == ROLE_COMM_CALL)
    begin_in_order(trace, track, fields, ROLE_COMM_CALL, span);
  vec_push(&track->open, builder_add(builder, role, span));
  set_args(trace, fields, role, vec_last(&track->open));
}

static void end_in_order(TraceBuilder *builder, Track *track, int64_t time) {
  for (bool is_done = false; !is_done;) {
    EventRef span = track->open.items[track->first_open++];
    builder_set_end(builder, span, time);
    is_done = span.table != &builder->trace.comm_calls;
  }
  if (track->first_open == track->open.count) {
    vec_free(&track->open);
    track->first_open = 0;
  }
}

static void begin(PerfettoTrace *trace, Track *track, const TrackEvent *event, int64_t time) {
  TraceBuilder *builder = trace->builder;
  unsigned role = dialect_role_of_category(event->category);
  if (trace->is_from_pytorch && slice_length(event->category) == 0)
    role = role_of_pytorch_track(trace, track);
  Event span = {time, event->duration, find_id(trace, event->fields, role), event->name,
                tracks_thread(&trace->tracks, track, builder)};
  if (event->type == COMPLETE)
    set_args(trace, event->fields, role, builder_add(builder, role, span));
  else if (trace->is_from_pytorch)
    begin_in_order(trace, track, event->fields, role, span);
  else
    set_args(trace, event->fields, role, builder_begin(builder, role, span));
}

static void end(PerfettoTrace *trace, Track *track, const TrackEvent *event, int64_t time) {
  TraceBuilder *builder = trace->builder;
  if (track->records.count > 0) {
    RocprofRecord *record = &track->records.items[--track->records.count];
    record->end = time;
    rocprof_add(&trace->rocprof, record);
  } else if (track->open.count > 0) {
    end_in_order(builder, track, time);
  } else {
    Event mark = {time, .id = BLANK, .thread = tracks_thread(&trace->tracks, track, builder)};
    set_args(trace, event->fields, ROLE_END, builder_end(builder, mark));
  }
}

static void add_async(PerfettoTrace *trace, Track *track, const TrackEvent *event, int64_t time) {
  Event mark = {time, 0, event->async_id, event->name, tracks_thread(&trace->tracks, track, trace->builder)};
  (event->type == ASYNC_BEGIN ? builder_begin_async : builder_end_async)(trace->builder, mark);
}

void add_track_event(PerfettoTrace *trace, const Field *fields, uint64_t default_track, int64_t time) {
  TrackEvent event = read_event(trace, fields, default_track);
  if (event.type != BEGIN && event.type != END && (event.type < COMPLETE || event.type > ASYNC_END))
    return; // an instant or a counter
  *fields->is_damaged |= time == BLANK || event.name == NONE;
  if (*fields->is_damaged)
    return;
  Track *track = tracks_find(&trace->tracks, event.track);
  unsigned rocprof_role = event.type == BEGIN ? rocprof_role_of_category(event.category) : ROLE_UNKNOWN;
  if (rocprof_role != ROLE_UNKNOWN)
    begin_rocprof(trace, track, &event, rocprof_role, time);
  else if (event.type == END)
    end(trace, track, &event, time);
  else if (event.type == BEGIN || event.type == COMPLETE)
    begin(trace, track, &event, time);
  else
    add_async(trace, track, &event, time);
}
