// Builds a Trace from events in any order, whatever the format that they came in. A reader
//   1. turns texts and threads into ids, once each if it can: builder_text, builder_thread;
//   2. adds events, and the args that are wanted: builder_add, builder_set_arg;
//   3. fills in what it knows of `trace`'s metadata, directly or through metadata.h;
//   4. calls builder_check_limits every few thousand events.
// The builder then pairs begins with ends, applies the profiler's dialect, sorts, and hands the trace over.
// One thread uses a builder at a time, and it must not be moved.
#pragma once

#include "parsers/builder/dialect.h"
#include "parsers/recipient.h"

#include <assert.h>

typedef struct {
  int64_t start, duration; // nanoseconds
  int64_t id;              // see `Events.id`; BLANK if it has none
  uint32_t name, thread;   // from builder_text and builder_thread
} Event;

// An event that was added. `table` is NULL if it was not kept.
typedef struct {
  Events *table;
  uint32_t row;
} EventRef;

// A begin or an end, waiting to be paired with one of its lane.
typedef struct {
  int64_t time;
  uint64_t lane, place;
  EventRef event;
  uint32_t name;
  bool is_begin;
} Mark;

typedef struct {
  Trace trace;
  const TraceNeeds *needs;
  const Recipient *recipient;
  uint64_t number;        // counts the traces of one input, from 1; ids do not outlast a trace
  uint64_t place;         // where in the input the event in hand is, for messages; the reader keeps it up
  const char *place_unit; // "byte", unless the reader says otherwise
  const char *member;     // the input's path within an archive, or NULL
  bool has_no_trace;      // the reader gave the recipient something else, so nothing is handed over

  // The rest is the builder's own. Until the trace is finished, a row's `kind` holds its role.
  Events *tables[ROLE_COUNT]; // NULL for a role that is not needed
  Events unknown, ends;
  unsigned roles; // ROLE_BITs of all events, kept or not
  Vec(Mark) marks;
  int64_t earliest_nonzero, latest_nonzero;
  bool has_zero_stamp, has_left_out_rows;
  uint64_t first_zero_stamp; // its place
  Buffer text;
} TraceBuilder;

void builder_init(TraceBuilder *builder, const Recipient *recipient);
void builder_free(TraceBuilder *builder);

// Notes something odd at `place`.
void builder_note(TraceBuilder *builder, Defect defect);
// The id of a name or a text arg. Invalid UTF-8 is repaired and noted.
uint32_t builder_text(TraceBuilder *builder, Slice text);
// The id of a host thread or, for device work, of a device (`pid`) and its stream (`tid`).
uint32_t builder_thread(TraceBuilder *builder, Slice pid, Slice tid);
uint32_t builder_numbered_thread(TraceBuilder *builder, int64_t pid, int64_t tid);
// Names may come before or after their events.
void builder_name_process(TraceBuilder *builder, Slice pid, Slice name);
void builder_name_thread(TraceBuilder *builder, Slice pid, Slice tid, Slice name);

// Whether events of this role are kept. A reader that skips the others says so with builder_saw.
static inline bool builder_keeps(const TraceBuilder *builder, unsigned role) {
  return builder->tables[role] != NULL;
}

// Tells of events that were skipped, by their ROLE_BITs. They still show how the trace was recorded.
static inline void builder_saw(TraceBuilder *builder, unsigned roles) {
  builder->roles |= roles;
}

// Notes what is unusual in an event's times. False if they rule it out.
bool builder_check_times(TraceBuilder *builder, int64_t start, int64_t duration);

// Adds a span or, with a duration of 0, an instant or one end of a flow. `role` is a Kind or a Role.
// Device work finds its launch, a KIND_RUNTIME span, by an equal id.
static inline EventRef builder_add(TraceBuilder *builder, unsigned role, Event event) {
  assert(event.name < pool_count(&builder->trace.strings) &&
         event.thread < pool_count(&builder->trace.threads));
  builder->roles |= ROLE_BIT(role);
  bool is_usual = (uint64_t)event.start - 1 < TIME_LIMIT - 1 && (uint64_t)event.duration < TIME_LIMIT;
  if (is_usual) {
    builder->earliest_nonzero = min_i64(builder->earliest_nonzero, event.start);
    builder->latest_nonzero = max_i64(builder->latest_nonzero, event.start);
  }
  Events *table = builder->tables[role];
  if (!(is_usual || builder_check_times(builder, event.start, event.duration)) || !table)
    return (EventRef){0};
  size_t row = events_add(table);
  table->start[row] = event.start;
  table->duration[row] = event.duration;
  table->id[row] = event.id;
  table->name[row] = event.name;
  table->thread[row] = event.thread;
  table->kind[row] = (uint8_t)role;
  return (EventRef){table, (uint32_t)row};
}

// Set only the args that dialect_wanted_args gives, and ARG_RANK. From ARG_FIRST_TEXT on, `value` is from
// builder_text.
static inline void builder_set_arg(EventRef event, Arg arg, int64_t value) {
  if (event.table)
    events_set_arg(event.table, arg, event.row, value);
}

// For a reader that pairs begins and ends itself: it adds the span with a duration of 0, then calls one of
// these.
void builder_set_end(TraceBuilder *builder, EventRef span, int64_t end);
void builder_leave_unended(TraceBuilder *builder, EventRef span);

// A span whose end comes apart from it. In order of time, an end closes the innermost open span of its
// thread, or a nearby one of its name if it has one (else pass 0). Durations are ignored. The end's args go
// to the span.
EventRef builder_begin(TraceBuilder *builder, unsigned role, Event event);
EventRef builder_end(TraceBuilder *builder, Event event);
// The same for a span that belongs to no thread, and so is of KIND_OTHER. It pairs by `event.id`.
EventRef builder_begin_async(TraceBuilder *builder, Event event);
EventRef builder_end_async(TraceBuilder *builder, Event event);

bool builder_check_limits(const TraceBuilder *builder, Error *error);
