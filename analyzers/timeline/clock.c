#include "analyzers/timeline/clock.h"

#include "analyzers/classify/runtime_calls.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"

// Microseconds of skew are normal, and change no answer.
enum { HARMLESS_SKEW = 1000000, SECOND = 1000000000 };

typedef struct {
  const Trace *trace;
  const uint32_t *launch;
} Work;

// How many launched events start less than `delay` after their launch.
static size_t count_sooner(Work work, int64_t delay) {
  const Events *device = &work.trace->device;
  size_t count = 0;
  for (size_t event = 0; event < device->count; event++)
    count += work.launch[event] != NONE &&
             device->start[event] - work.trace->host.start[work.launch[event]] < delay;
  return count;
}

static int64_t least_delay(Work work) {
  const Events *device = &work.trace->device;
  int64_t least = INT64_MAX;
  for (size_t event = 0; event < device->count; event++)
    if (work.launch[event] != NONE)
      least = min_i64(least, device->start[event] - work.trace->host.start[work.launch[event]]);
  return least;
}

typedef struct {
  const Events *host;
  const uint32_t *syncs;
  int64_t time;
} Moment;

static inline bool starts_before(const void *context, size_t sync) {
  const Moment *moment = context;
  return moment->host->start[moment->syncs[sync]] <= moment->time;
}

// By how much work outlasts the call that waited for it.
static int64_t overrun_of_syncs(Work work) {
  const Events *host = &work.trace->host, *device = &work.trace->device;
  bool has_one_stream = true;
  for (size_t event = 0; event < device->count; event++)
    has_one_stream &= device->thread[event] == device->thread[0];
  bool *awaits_all = names_where(work.trace, has_one_stream ? call_awaits_stream : call_awaits_device);
  Rows syncs = {0};
  for (uint32_t row = 0; row < host->count; row++)
    if (host->kind[row] == KIND_RUNTIME && awaits_all[host->name[row]])
      vec_push(&syncs, row);
  sort_rows_by(syncs.items, syncs.count, host->start);
  int64_t overrun = 0;
  for (size_t event = 0, next = 0; event < device->count && syncs.items; event++) {
    if (work.launch[event] == NONE)
      continue;
    next = search_near(next, syncs.count, starts_before,
                       &(Moment){host, syncs.items, host->start[work.launch[event]]});
    if (next < syncs.count)
      overrun = max_i64(overrun, events_end(device, event) - events_end(host, syncs.items[next]));
  }
  vec_free(&syncs);
  free(awaits_all);
  return overrun;
}

static Range extent_of(const Events *events, Range extent) {
  for (size_t row = 0; row < events->count; row++)
    extent =
        (Range){min_i64(extent.first, events->start[row]), max_i64(extent.last, events_end(events, row))};
  return extent;
}

static const Range NO_EXTENT = {INT64_MAX, INT64_MIN};

// A long queue delays all work too, so lateness needs proof: a sync that ended first, or a delay that dwarfs
// the recording.
static int64_t lateness(Work work, int64_t delay) {
  enum { DWARFS = 10 };
  int64_t overrun = overrun_of_syncs(work);
  if (overrun > HARMLESS_SKEW && overrun <= delay + HARMLESS_SKEW)
    return min_i64(overrun, delay);
  Range host = extent_of(&work.trace->host, NO_EXTENT);
  return delay > SECOND && delay / DWARFS > host.last - host.first ? delay : 0;
}

static void move_device(Trace *trace, int64_t shift) {
  Events *tables[] = {&trace->device, &trace->syncs};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (size_t row = 0; row < tables[i]->count; row++)
      tables[i]->start[row] += shift;
  Range extent = extent_of(&trace->host, extent_of(&trace->device, extent_of(&trace->other, NO_EXTENT)));
  trace->start = extent.first;
  trace->end = extent.last;
}

void timeline_correct_clock(Timeline *timeline) {
  enum { LEAST_WITNESSES = 3 };
  Work work = {timeline->trace, timeline_launches(timeline)->launch};
  int64_t delay = least_delay(work);
  if (delay < -HARMLESS_SKEW) {
    size_t witnesses = count_sooner(work, delay / 2);
    if (witnesses >= min_size(count_sooner(work, INT64_MAX), LEAST_WITNESSES))
      timeline->clock.shift = -delay;
    else
      timeline->clock.misplaced = witnesses;
  } else if (delay > HARMLESS_SKEW && delay != INT64_MAX) {
    timeline->clock.shift = -lateness(work, delay);
  }
  if (timeline->clock.shift)
    move_device(timeline->trace, timeline->clock.shift);
}
