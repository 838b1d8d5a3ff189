// Work cannot start before its launch, nor end after a sync that waited for it, so each event bounds the
// shift that its stamps need. A device's work is cut, in the order of its launches, into stretches that one
// shift fits.
#include "analyzers/timeline/clock.h"

#include "analyzers/timeline/deadlines.h"
#include "analyzers/timeline/devices.h"
#include "analyzers/timeline/launches.h"
#include "model/event_order.h"

enum {
  HARMLESS_SKEW = 1000000,  // microseconds of skew are normal, and change no answer
  LONGEST_QUEUE_GAP = 30000 // between two events that were both waiting to run
};

typedef struct {
  const Trace *trace;
  const uint32_t *launch;
  int64_t *deadline;
  int64_t horizon;     // no queue delays work beyond this
  int64_t *shift;      // by row of `Trace.device`
  int64_t *last_start; // by stream: of the work that was launched last
  ClockCheck check;
} Clocks;

// A part of a device's work. It begins at the position `first`, and goes on to the next stretch.
typedef struct {
  size_t first;
  int64_t least, most; // the bounds of its shift
  bool passes_horizon;
  bool was_idle; // so some work began right at its launch, and `least` is all but exact
} Stretch;

static const Range NO_EXTENT = {INT64_MAX, INT64_MIN};

static Range extent_of(const Events *events, Range extent) {
  for (size_t row = 0; row < events->count; row++)
    extent =
        (Range){min_i64(extent.first, events->start[row]), max_i64(extent.last, events_end(events, row))};
  return extent;
}

static int64_t horizon_of(const Trace *trace) {
  enum { DWARFS = 10, SECOND = 1000000000 };
  Range host = extent_of(&trace->host, NO_EXTENT);
  return host.last + max_i64(SECOND, DWARFS * min_i64(host.last - host.first, TIME_LIMIT / DWARFS));
}

// In a sound trace no work is early, and a device seldom idles for long while launched work waits.
static bool is_suspect(const Trace *trace, const uint32_t *launch) {
  const Events *device = &trace->device;
  Vec(int64_t) busy_until = {0};
  bool is_odd = false;
  for (size_t event = 0; event < device->count && !is_odd; event++) {
    if (launch[event] == NONE)
      continue;
    uint32_t pid = trace_thread(trace, device->thread[event]).pid;
    vec_extend(&busy_until, pid + 1, -TIME_LIMIT);
    int64_t start = device->start[event], launched = trace->host.start[launch[event]];
    is_odd =
        launched - start > HARMLESS_SKEW || start - max_i64(launched, busy_until.items[pid]) > HARMLESS_SKEW;
    busy_until.items[pid] = max_i64(busy_until.items[pid], events_end(device, event));
  }
  vec_free(&busy_until);
  return is_odd;
}

static Stretch stretch_from(size_t first) {
  return (Stretch){first, -2 * TIME_LIMIT, 2 * TIME_LIMIT, false, false};
}

// `idle` is how long the device had nothing to do before it.
static Stretch stretch_of_event(const Clocks *clocks, uint32_t event, size_t position, int64_t idle) {
  const Events *device = &clocks->trace->device;
  Stretch own = stretch_from(position);
  own.least = clocks->trace->host.start[clocks->launch[event]] - device->start[event];
  own.was_idle = position > 0 && idle > LONGEST_QUEUE_GAP;
  own.passes_horizon = device->start[event] > clocks->horizon;
  own.most = clocks->horizon - device->start[event];
  int64_t deadline = clocks->deadline[event];
  // Where no shift could meet the deadline, the fault is in the duration.
  if (deadline != INT64_MAX && deadline - events_end(device, event) >= own.least - HARMLESS_SKEW)
    own.most = deadline - events_end(device, event);
  return own;
}

static void extend(Stretch *stretch, const Stretch *by) {
  stretch->least = max_i64(stretch->least, by->least);
  stretch->most = min_i64(stretch->most, by->most);
  stretch->passes_horizon |= by->passes_horizon;
  stretch->was_idle |= by->was_idle;
}

static int64_t shift_of(const Stretch *stretch) {
  if (stretch->least > HARMLESS_SKEW)
    return stretch->least;
  if (stretch->most >= -HARMLESS_SKEW)
    return 0;
  return stretch->was_idle || stretch->passes_horizon ? stretch->least
                                                      : max_i64(stretch->least, stretch->most);
}

// Goes through one device's launched work.
typedef struct {
  Clocks *clocks;
  const uint32_t *events;
  Stretch whole;
  // The same, cut where the device idled longest with work waiting: there a forward jump would be.
  Stretch before_wait, since_wait;
  int64_t wait;
  int64_t busy_until, previous_shift;
} Walk;

static void begin_stretch(Walk *walk, Stretch stretch) {
  walk->whole = walk->since_wait = stretch;
  walk->wait = 0;
}

static void end_stretch(Walk *walk, const Stretch *stretch, size_t end) {
  ClockCheck *check = &walk->clocks->check;
  int64_t shift = shift_of(stretch);
  for (size_t i = stretch->first; i < end; i++)
    walk->clocks->shift[walk->events[i]] = shift;
  if (llabs(shift) > llabs(check->shift))
    check->shift = shift;
  if (stretch->first > 0)
    check->jump = max_i64(check->jump, llabs(shift - walk->previous_shift));
  walk->previous_shift = shift;
}

static void add_event(Walk *walk, size_t position) {
  const Events *device = &walk->clocks->trace->device;
  uint32_t event = walk->events[position];
  int64_t start = device->start[event], idle = start - walk->busy_until, shift = shift_of(&walk->whole),
          *last_start = &walk->clocks->last_start[device->thread[event]];
  Stretch own = stretch_of_event(walk->clocks, event, position, idle);
  int64_t wait = position > 0 ? min_i64(idle, shift - own.least) : 0;
  if (wait > walk->wait) {
    walk->before_wait = walk->whole;
    walk->since_wait = stretch_from(position);
    walk->wait = wait;
  }
  bool jumps_back = position > 0 && own.least - HARMLESS_SKEW > shift &&
                    (own.least - HARMLESS_SKEW > walk->whole.most || *last_start - start > HARMLESS_SKEW);
  bool is_right_again = shift > HARMLESS_SKEW && own.least <= HARMLESS_SKEW && wait > shift / 2;
  int64_t overrun = walk->whole.least - own.most;
  if (jumps_back || is_right_again) {
    end_stretch(walk, &walk->whole, position);
    begin_stretch(walk, stretch_from(position));
    walk->busy_until = start;
  } else if (overrun > HARMLESS_SKEW && walk->wait > max_i64(overrun - HARMLESS_SKEW, HARMLESS_SKEW)) {
    end_stretch(walk, &walk->before_wait, walk->since_wait.first);
    begin_stretch(walk, walk->since_wait);
  } else if (overrun > HARMLESS_SKEW) {
    own.most = walk->whole.most; // a jump would have left a gap, so the sync waited for something else
  }
  extend(&walk->whole, &own);
  extend(&walk->since_wait, &own);
  walk->busy_until = max_i64(walk->busy_until, events_end(device, event));
  *last_start = start;
}

static inline bool is_launched_earlier(const void *context, uint32_t a, uint32_t b) {
  const Clocks *clocks = context;
  return clocks->trace->host.start[clocks->launch[a]] < clocks->trace->host.start[clocks->launch[b]];
}

// Work with no launch goes with the launched work that is stamped before it, or else with the first.
static void shift_unlaunched(Clocks *clocks, const Rows *rows, int64_t shift) {
  vec_each (event, rows) {
    if (clocks->launch[*event] == NONE)
      clocks->shift[*event] = shift;
    shift = clocks->shift[*event];
  }
}

static void find_shifts(Clocks *clocks, const Rows *rows) {
  Rows launched = {0};
  vec_each (event, rows)
    if (clocks->launch[*event] != NONE)
      vec_push(&launched, *event);
  if (!launched.items)
    return;
  uint32_t first_stamped = launched.items[0];
  sort_rows(launched.items, launched.count, is_launched_earlier, clocks);
  Walk walk = {clocks, launched.items, .busy_until = -TIME_LIMIT};
  begin_stretch(&walk, stretch_from(0));
  for (size_t position = 0; position < launched.count; position++)
    add_event(&walk, position);
  end_stretch(&walk, &walk.whole, launched.count);
  shift_unlaunched(clocks, rows, clocks->shift[first_stamped]);
  vec_free(&launched);
}

static void move_work(Trace *trace, const int64_t *shift, unsigned threads) {
  Events *device = &trace->device;
  for (size_t event = 0; event < device->count; event++)
    device->start[event] =
        max_i64(1 - TIME_LIMIT, min_i64(device->start[event] + shift[event], TIME_LIMIT - 1));
  events_sort_by_start(device, pool_count(&trace->threads), threads);
  Range extent = extent_of(&trace->host, extent_of(device, extent_of(&trace->other, NO_EXTENT)));
  trace->start = extent.first;
  trace->end = extent.last;
}

ClockCheck timeline_correct_clocks(Timeline *timeline) {
  Trace *trace = timeline->trace;
  const uint32_t *launch = timeline_launches(timeline)->launch;
  if (!is_suspect(trace, launch))
    return (ClockCheck){0};
  Clocks clocks = {trace,
                   launch,
                   find_deadlines(timeline),
                   horizon_of(trace),
                   NEW_ZEROED(int64_t, trace->device.count),
                   NEW_ARRAY(int64_t, pool_count(&trace->threads)),
                   {0}};
  for (size_t stream = 0; stream < pool_count(&trace->threads); stream++)
    clocks.last_start[stream] = -TIME_LIMIT;
  DeviceRows devices = rows_of_each_device(trace, NULL);
  vec_each (rows, &devices)
    find_shifts(&clocks, rows);
  if (clocks.check.shift)
    move_work(trace, clocks.shift, timeline->threads);
  device_rows_free(&devices);
  free(clocks.deadline);
  free(clocks.shift);
  free(clocks.last_start);
  return clocks.check;
}
