#include "parsers/perfetto/tracks.h"

Track *tracks_find(Tracks *tracks, uint64_t uuid) {
  uint32_t index = pool_intern(&tracks->uuids, &uuid, sizeof uuid);
  vec_extend(&tracks->list, (size_t)index + 1, (Track){uuid, .pid = BLANK, .tid = BLANK, .thread = NONE});
  return &tracks->list.items[index];
}

static void describe_process(Track *track, const Field *process, TraceBuilder *builder) {
  enum { PID = 1, NAME = 6 };
  char pid[NUMBER_TEXT_SIZE];
  decimal_format(pid, track->pid = (int32_t)field_find(process, PID).value, 0, '.');
  Field name = field_find(process, NAME);
  if (name.number)
    builder_name_process(builder, slice_of(pid), name.bytes);
}

static void describe_thread(Track *track, const Field *thread, TraceBuilder *builder) {
  enum { PID = 1, TID = 2, NAME = 5 };
  track->pid = (int32_t)field_find(thread, PID).value;
  track->tid = (int32_t)field_find(thread, TID).value;
  Field name = field_find(thread, NAME);
  if (name.number)
    track->name = builder_text(builder, name.bytes);
}

// A repeated descriptor adds to the first.
void tracks_describe(Tracks *tracks, const Field *descriptor, TraceBuilder *builder) {
  enum { UUID = 1, NAME = 2, PROCESS = 3, THREAD = 4, PARENT = 5, STATIC_NAME = 10 };
  Track *track = tracks_find(tracks, field_find(descriptor, UUID).value);
  for (Field field = fields_in(descriptor); next_field(&field);) {
    if (field.number == NAME || field.number == STATIC_NAME)
      track->name = builder_text(builder, field.bytes);
    else if (field.number == PROCESS)
      describe_process(track, &field, builder);
    else if (field.number == THREAD)
      describe_thread(track, &field, builder);
    else if (field.number == PARENT)
      track->parent = field.value;
  }
}

int64_t tracks_pid(const Tracks *tracks, const Track *track) {
  enum { MOST_ANCESTORS = 16 };
  for (int i = 0; i < MOST_ANCESTORS && track->pid == BLANK; i++) {
    uint32_t parent = pool_find(&tracks->uuids, &track->parent, sizeof track->parent);
    track = parent == NONE ? track : &tracks->list.items[parent];
  }
  return or_zero(track->pid);
}

uint32_t tracks_thread(const Tracks *tracks, Track *track, TraceBuilder *builder) {
  if (track->thread != NONE)
    return track->thread;
  const Trace *trace = &builder->trace;
  track->thread = builder_numbered_thread(builder, tracks_pid(tracks, track), track_tid(track));
  if (track->name)
    builder_name_thread(builder, slice_of(trace_pid(trace, track->thread)),
                        slice_of(trace_tid(trace, track->thread)), pool_slice(&trace->strings, track->name));
  return track->thread;
}

void tracks_close(Tracks *tracks, TraceBuilder *builder) {
  vec_each (track, &tracks->list) {
    for (size_t i = track->first_open; i < track->open.count; i++)
      builder_leave_unended(builder, track->open.items[i]);
    for (size_t i = 0; i < track->records.count; i++)
      builder_note(builder, DEFECT_UNCLOSED_BEGIN);
    vec_free(&track->open);
    vec_free(&track->records);
  }
  vec_free(&tracks->list);
  pool_free(&tracks->uuids);
}
