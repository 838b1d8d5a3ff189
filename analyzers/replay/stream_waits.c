#include "analyzers/replay/stream_waits.h"

#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/names.h"

void awaits_needs(TraceNeeds *needs) {
  needs->syncs = true;
  needs->args |= ARG_BIT(ARG_STREAM) | ARG_BIT(ARG_AWAITED_STREAM) | ARG_BIT(ARG_AWAITED_RECORD);
}

// Without records, a wait for an event is taken to concern the streams that were last launched on.
enum { RECENT_LANES = 4 };

typedef struct {
  Rows work;    // what has been issued so far
  Rows awaited; // what its next work must wait for
} Lane;

// Goes through the host's calls in order of time.
typedef struct {
  const Trace *trace;
  const Works *works;
  size_t issued, issued_at_device_sync;
  Lane *lanes;
  uint32_t recent[RECENT_LANES]; // the latest first, or NONE
  bool next_work_waits;          // for an event that no record explains
  Pool streams;                  // of a process and a stream's number
  Rows lane_of_stream;
  IdIndex records, event_calls; // of `Trace.syncs` and `Trace.host`, by correlation
  size_t hint;
  Awaits awaits;
} Tracker;

static const Work *work_at(const Tracker *tracker, uint32_t position) {
  return &tracker->works->list.items[position];
}

static uint32_t last_work_of(const Tracker *tracker, uint32_t lane) {
  return lane == NONE || tracker->lanes[lane].work.count == 0 ? NONE : vec_last(&tracker->lanes[lane].work);
}

static bool ends_by(const Tracker *tracker, uint32_t position, int64_t time) {
  return position != NONE && work_at(tracker, position)->end <= time;
}

static void note_lane(Tracker *tracker, const Work *work) {
  const Trace *trace = tracker->trace;
  size_t place = 0;
  while (place < RECENT_LANES - 1 && tracker->recent[place] != work->lane)
    place++;
  memmove(tracker->recent + 1, tracker->recent, place * sizeof *tracker->recent);
  tracker->recent[0] = work->lane;
  if (tracker->lanes[work->lane].work.count > 0 || work->event == NONE)
    return;
  int64_t key[] = {trace_thread(trace, work->lane).pid, events_arg(&trace->device, ARG_STREAM, work->event)};
  if (pool_intern(&tracker->streams, key, sizeof key) == tracker->lane_of_stream.count)
    vec_push(&tracker->lane_of_stream, work->lane);
}

// The lane that one of a sync record's args names, or NONE if it has had no work.
static uint32_t lane_named(const Tracker *tracker, uint32_t record, Arg arg) {
  const Events *syncs = &tracker->trace->syncs;
  int64_t key[] = {trace_thread(tracker->trace, syncs->thread[record]).pid, events_arg(syncs, arg, record)};
  uint32_t id = pool_find(&tracker->streams, key, sizeof key);
  return id == NONE ? NONE : tracker->lane_of_stream.items[id];
}

// Work that starts late, and just as another stream's work ends, waited for that.
static uint32_t work_that_explains_start(Tracker *tracker, uint32_t position) {
  enum { LATE = 3000, JUST_AFTER = 50000 };
  const Works *works = tracker->works;
  const Work *work = work_at(tracker, position);
  int64_t ready = work->launch == NONE ? -TIME_LIMIT : work->handed_over + works->usual_latency;
  if (work->previous != NONE)
    ready = max_i64(ready, work_at(tracker, work->previous)->end + works->usual_gap);
  if (work->start - ready < LATE)
    return NONE;
  return works_last_to_end(works, position, max_i64(ready, work->start - JUST_AFTER), work->start, work->lane,
                           &tracker->hint);
}

static void add_for_work(Tracker *tracker, uint32_t waiter, uint32_t awaited) {
  if (ends_by(tracker, awaited, work_at(tracker, waiter)->start))
    vec_push(&tracker->awaits.of_work, (Await){waiter, awaited});
}

static void issue_before(Tracker *tracker, int64_t time) {
  for (; tracker->issued < tracker->works->list.count; tracker->issued++) {
    uint32_t position = (uint32_t)tracker->issued;
    const Work *work = work_at(tracker, position);
    if (work->issued >= time)
      break;
    note_lane(tracker, work);
    Lane *lane = &tracker->lanes[work->lane];
    vec_each (awaited, &lane->awaited)
      add_for_work(tracker, position, *awaited);
    for (size_t i = 1; i < RECENT_LANES && tracker->next_work_waits; i++)
      add_for_work(tracker, position, last_work_of(tracker, tracker->recent[i]));
    add_for_work(tracker, position, work_that_explains_start(tracker, position));
    lane->awaited.count = 0;
    tracker->next_work_waits = false;
    vec_push(&lane->work, position);
  }
}

// The device's record of a call, or NONE.
static uint32_t record_of(Tracker *tracker, uint32_t call) {
  const Events *host = &tracker->trace->host;
  const IdEntry *record = id_index_find(&tracker->records, host->id[call], events_end(host, call));
  return record ? record->row : NONE;
}

typedef struct {
  const Tracker *tracker;
  const Lane *lane;
  int64_t time;
} Recording;

static inline bool is_issued_before_recording(const void *context, size_t place) {
  const Recording *recording = context;
  return work_at(recording->tracker, recording->lane->work.items[place])->issued <= recording->time;
}

// The last work that was on the event's stream when it was recorded, or NONE.
static uint32_t work_before_event(Tracker *tracker, uint32_t record) {
  const Events *syncs = &tracker->trace->syncs;
  uint32_t lane = lane_named(tracker, record, ARG_AWAITED_STREAM);
  const IdEntry *call = id_index_find(&tracker->event_calls, events_arg(syncs, ARG_AWAITED_RECORD, record),
                                      syncs->start[record]);
  if (lane == NONE || !call)
    return NONE;
  const Rows *work = &tracker->lanes[lane].work;
  size_t count = search_near(work->count, work->count, is_issued_before_recording,
                             &(Recording){tracker, &tracker->lanes[lane], call->time});
  return count > 0 ? work->items[count - 1] : NONE;
}

static void make_stream_wait(Tracker *tracker, uint32_t call) {
  uint32_t record = record_of(tracker, call),
           awaited = record == NONE ? NONE : work_before_event(tracker, record);
  if (awaited != NONE)
    vec_push(&tracker->lanes[tracker->trace->syncs.thread[record]].awaited, awaited);
  else if (record == NONE || or_zero(events_arg(&tracker->trace->syncs, ARG_AWAITED_RECORD, record)) <= 0)
    tracker->next_work_waits = true;
}

static void add_for_wait(Tracker *tracker, const Wait *waits, uint32_t waiter, uint32_t awaited) {
  if (awaited != waits[waiter].held_by && ends_by(tracker, awaited, waits[waiter].to))
    vec_push(&tracker->awaits.of_waits, (Await){waiter, awaited});
}

static void explain_wait(Tracker *tracker, const Wait *waits, uint32_t position) {
  const Wait *wait = &waits[position];
  uint32_t record = wait->type == WAIT_FOR_COLLECTIVE ? NONE : record_of(tracker, wait->span);
  switch (wait->type) {
  case WAIT_FOR_DEVICE:
  case WAIT_FOR_COLLECTIVE:
    for (size_t i = tracker->issued_at_device_sync; i < tracker->issued; i++)
      if (last_work_of(tracker, work_at(tracker, (uint32_t)i)->lane) == i)
        add_for_wait(tracker, waits, position, (uint32_t)i);
    tracker->issued_at_device_sync = tracker->issued;
    break;
  case WAIT_FOR_STREAM:
  case WAIT_FOR_PAGEABLE_COPY:
    add_for_wait(
        tracker, waits, position,
        last_work_of(tracker, record == NONE ? tracker->recent[0] : lane_named(tracker, record, ARG_STREAM)));
    break;
  case WAIT_FOR_EVENT:
    add_for_wait(tracker, waits, position, record == NONE ? NONE : work_before_event(tracker, record));
    break;
  case WAIT_FOR_QUEUE:
    break;
  }
}

static bool makes_stream_wait(const char *name) {
  return strstr(name, "StreamWaitEvent");
}

static bool records_event(const char *name) {
  return strstr(name, "EventRecord");
}

// Returns the calls that make a stream wait, in order of time.
static Rows index_calls(Tracker *tracker) {
  const Events *host = &tracker->trace->host, *syncs = &tracker->trace->syncs;
  bool *is_wait = names_where(tracker->trace, makes_stream_wait),
       *is_record = names_where(tracker->trace, records_event);
  Rows calls = {0};
  for (uint32_t row = 0; row < host->count && tracker->trace->device.count > 0; row++) {
    if (is_wait[host->name[row]])
      vec_push(&calls, row);
    else if (is_record[host->name[row]] && host->id[row] != BLANK)
      vec_push(&tracker->event_calls.entries, (IdEntry){host->id[row], host->start[row], row});
  }
  for (uint32_t row = 0; row < syncs->count; row++)
    if (syncs->id[row] != BLANK)
      vec_push(&tracker->records.entries, (IdEntry){syncs->id[row], syncs->start[row], row});
  id_index_seal(&tracker->event_calls);
  id_index_seal(&tracker->records);
  sort_rows_by(calls.items, calls.count, host->start);
  free(is_wait);
  free(is_record);
  return calls;
}

Awaits find_awaits(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const Waits *waits = timeline_waits(timeline);
  Tracker tracker = {trace, timeline_works(timeline), .lanes = NEW_ZEROED(Lane, pool_count(&trace->threads)),
                     .recent = {NONE, NONE, NONE, NONE}};
  Rows calls = index_calls(&tracker);
  for (uint32_t call = 0, wait = 0; call < calls.count || wait < waits->list.count;) {
    int64_t call_time = call < calls.count ? trace->host.start[calls.items[call]] + 1 : INT64_MAX,
            wait_time = wait < waits->list.count ? waits->list.items[wait].to : INT64_MAX;
    issue_before(&tracker, min_i64(call_time, wait_time));
    if (call_time < wait_time)
      make_stream_wait(&tracker, calls.items[call++]);
    else
      explain_wait(&tracker, waits->list.items, wait++);
  }
  issue_before(&tracker, INT64_MAX);
  for (size_t lane = 0; lane < pool_count(&trace->threads); lane++) {
    vec_free(&tracker.lanes[lane].work);
    vec_free(&tracker.lanes[lane].awaited);
  }
  free(tracker.lanes);
  vec_free(&calls);
  pool_free(&tracker.streams);
  vec_free(&tracker.lane_of_stream);
  id_index_free(&tracker.records);
  id_index_free(&tracker.event_calls);
  return tracker.awaits;
}
