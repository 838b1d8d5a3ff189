#include "parsers/builder/builder.h"

#include "model/limits.h"

void builder_init(TraceBuilder *builder, const Recipient *recipient) {
  const TraceNeeds *needs = recipient->needs;
  Trace *trace = &builder->trace;
  *builder = (TraceBuilder){.needs = needs,
                            .recipient = recipient,
                            .number = 1,
                            .place_unit = "byte",
                            .tables = {[KIND_OP] = &trace->host,
                                       [KIND_ANNOTATION] = &trace->host,
                                       [KIND_RUNTIME] = &trace->host,
                                       [KIND_KERNEL] = &trace->device,
                                       [KIND_MEMCPY] = &trace->device,
                                       [KIND_MEMSET] = &trace->device,
                                       [KIND_OTHER] = &trace->other,
                                       [ROLE_UNKNOWN] = &builder->unknown,
                                       [ROLE_COMMAND] = &trace->device,
                                       [ROLE_END] = &builder->ends,
                                       [ROLE_FRAME] = &trace->frames,
                                       [ROLE_SYNC] = &trace->syncs,
                                       [ROLE_OVERHEAD] = &trace->overheads,
                                       [ROLE_COMM_CALL] = &trace->comm_calls,
                                       [ROLE_ALLOCATION] = &trace->memory,
                                       [ROLE_FAILED_ALLOCATION] = &trace->failed_allocations,
                                       [ROLE_FLOW_START] = &trace->flow_starts,
                                       [ROLE_FLOW_END] = &trace->flow_ends},
                            .earliest_nonzero = INT64_MAX,
                            .latest_nonzero = INT64_MIN};
  for (unsigned role = 0; role < ROLE_COUNT; role++)
    if (!dialect_is_needed(role, needs))
      builder->tables[role] = NULL;
  trace_init(trace);
}

void builder_free(TraceBuilder *builder) {
  trace_free(&builder->trace);
  events_free(&builder->unknown);
  events_free(&builder->ends);
  vec_free(&builder->marks);
  vec_free(&builder->text);
}

void builder_note(TraceBuilder *builder, Defect defect) {
  defects_note(&builder->trace.defects, defect, builder->place);
}

// All that a pool holds is valid, so a text that is found there needs no second look.
static uint32_t intern_valid(TraceBuilder *builder, Pool *pool, Slice text) {
  uint32_t id = pool_find(pool, text.begin, slice_length(text));
  if (id != NONE)
    return id;
  builder->text.count = 0;
  if (!buffer_add_utf8(&builder->text, text))
    builder_note(builder, DEFECT_BAD_BYTES);
  return pool_intern_slice(pool, buffer_slice(&builder->text));
}

uint32_t builder_text(TraceBuilder *builder, Slice text) {
  return text.begin ? intern_valid(builder, &builder->trace.strings, text) : 0;
}

static uint32_t label(TraceBuilder *builder, Slice text) {
  return intern_valid(builder, &builder->trace.thread_labels, text.begin ? text : slice_of(""));
}

uint32_t builder_thread(TraceBuilder *builder, Slice pid, Slice tid) {
  Thread thread;
  thread.pid = label(builder, pid);
  thread.tid = label(builder, tid);
  return pool_intern(&builder->trace.threads, &thread, sizeof thread);
}

uint32_t builder_numbered_thread(TraceBuilder *builder, int64_t pid, int64_t tid) {
  char pid_text[NUMBER_TEXT_SIZE], tid_text[NUMBER_TEXT_SIZE];
  decimal_format(pid_text, pid, 0, '.');
  decimal_format(tid_text, tid, 0, '.');
  return builder_thread(builder, slice_of(pid_text), slice_of(tid_text));
}

static void set_name(TraceBuilder *builder, Thread lane, Slice name) {
  Trace *trace = &builder->trace;
  uint32_t index = pool_intern(&trace->named_lanes, &lane, sizeof lane);
  vec_extend(&trace->lane_names, (size_t)index + 1, 0);
  trace->lane_names.items[index] = label(builder, name);
}

void builder_name_process(TraceBuilder *builder, Slice pid, Slice name) {
  set_name(builder, (Thread){label(builder, pid), NONE}, name);
}

void builder_name_thread(TraceBuilder *builder, Slice pid, Slice tid, Slice name) {
  uint32_t process = label(builder, pid);
  set_name(builder, (Thread){process, label(builder, tid)}, name);
}

bool builder_check_times(TraceBuilder *builder, int64_t start, int64_t duration) {
  if (duration < 0 || duration >= TIME_LIMIT || start >= TIME_LIMIT || start <= -TIME_LIMIT) {
    builder_note(builder, duration < 0 ? DEFECT_NEGATIVE_DURATION : DEFECT_LOST_EVENT);
    return false;
  }
  if (start != 0) {
    builder->earliest_nonzero = min_i64(builder->earliest_nonzero, start);
    builder->latest_nonzero = max_i64(builder->latest_nonzero, start);
  } else if (!builder->has_zero_stamp) {
    builder->has_zero_stamp = true;
    builder->first_zero_stamp = builder->place;
  }
  return true;
}

static void leave_out(TraceBuilder *builder, EventRef span, Defect why) {
  builder_note(builder, why);
  if (span.table)
    span.table->kind[span.row] = ROLE_IGNORED;
  builder->has_left_out_rows = true;
}

void builder_set_end(TraceBuilder *builder, EventRef span, int64_t end) {
  if (!span.table)
    return;
  int64_t start = span.table->start[span.row];
  if (end < start || end >= start + TIME_LIMIT)
    leave_out(builder, span, end < start ? DEFECT_NEGATIVE_DURATION : DEFECT_LOST_RECORD);
  else
    span.table->duration[span.row] = end - start;
}

void builder_leave_unended(TraceBuilder *builder, EventRef span) {
  leave_out(builder, span, DEFECT_UNCLOSED_BEGIN);
}

static EventRef add_mark(TraceBuilder *builder, unsigned role, Event event, uint64_t lane) {
  event.duration = 0;
  EventRef added = builder_add(builder, role, event);
  if (event.start < TIME_LIMIT && event.start > -TIME_LIMIT)
    vec_push(&builder->marks, (Mark){event.start, lane, builder->place, added, event.name, role != ROLE_END});
  return added;
}

EventRef builder_begin(TraceBuilder *builder, unsigned role, Event event) {
  return add_mark(builder, role, event, event.thread);
}

EventRef builder_end(TraceBuilder *builder, Event event) {
  return add_mark(builder, ROLE_END, event, event.thread);
}

// An id belongs to its process. The top bit keeps these lanes apart from those of threads.
static EventRef add_async_mark(TraceBuilder *builder, unsigned role, Event event) {
  uint64_t lane = hash_mix((uint64_t)event.id, trace_thread(&builder->trace, event.thread).pid) | (uint64_t)1
                                                                                                      << 63;
  event.id = BLANK;
  return add_mark(builder, role, event, lane);
}

EventRef builder_begin_async(TraceBuilder *builder, Event event) {
  return add_async_mark(builder, KIND_OTHER, event);
}

EventRef builder_end_async(TraceBuilder *builder, Event event) {
  return add_async_mark(builder, ROLE_END, event);
}

bool builder_check_limits(const TraceBuilder *builder, Error *error) {
  const Trace *trace = &builder->trace;
  size_t events = builder->unknown.count + builder->marks.count;
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++)
    events += trace->tables[i].count;
  const struct {
    size_t amount;
    int limit;
    const char *what;
  } LIMITS[] = {
      {pool_count(&trace->strings), LIMIT_DISTINCT_TEXTS, "distinct names"},
      {trace->strings.arena.total + trace->thread_labels.arena.total, LIMIT_DISTINCT_TEXT_BYTES,
       "bytes of distinct names"},
      {max_size(pool_count(&trace->threads), pool_count(&trace->named_lanes) / 2), LIMIT_THREADS, "threads"},
      {events, LIMIT_EVENTS, "events"},
  };
  for (size_t i = 0; i < COUNT_OF(LIMITS); i++)
    if (LIMITS[i].amount > (size_t)LIMITS[i].limit)
      return fail(error, "near %s %ju: the trace passes the limit of %d %s; record fewer steps in each trace",
                  builder->place_unit, (uintmax_t)builder->place, LIMITS[i].limit, LIMITS[i].what);
  return true;
}
