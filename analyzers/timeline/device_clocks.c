// Work cannot start before its launch, nor end after a sync that waited for it, so each event bounds the
// shift that its stamps need. A device's work is cut, in the order of its launches, into stretches that one
// shift fits.
#include "analyzers/timeline/device_clocks.h"

#include "analyzers/timeline/awaiting_syncs.h"
#include "analyzers/timeline/devices.h"
#include "analyzers/timeline/launches.h"
#include "model/event_order.h"

// Microseconds of skew are normal, and change no answer.
enum { HARMLESS_SKEW = 1000000 };

typedef struct {
  const Trace *trace;
  const uint32_t *launch;
  uint32_t *sync;
  int64_t horizon;       // no queue delays work beyond this
  int64_t *shift;        // by row of `Trace.device`; BLANK until its stretch has ended
  bool *is_queued;       // by row too: it starts as its stream's last work ends
  uint32_t *last_kernel; // by stream, or NONE
  DeviceClocks check;
} Clocks;

// A part of a device's work. It begins at the position `first`, and goes on to the next stretch.
typedef struct {
  size_t first;
  int64_t least, most; // the bounds of its shift
  bool least_is_exact; // its work found its stream idle, and so began at its launch
  bool most_is_exact;  // its sync blocked, and so ended with the work
} Stretch;

static int64_t horizon_of(const Trace *trace) {
  enum { DWARFS = 10, SECOND = 1000000000 };
  Range host = events_extent(&trace->host, NO_EXTENT);
  return host.last + max_i64(SECOND, DWARFS * min_i64(host.last - host.first, TIME_LIMIT / DWARFS));
}

// A stream runs its kernels in the order of their launches.
static bool overtakes(const Clocks *clocks, uint32_t event, uint32_t other) {
  const Events *host = &clocks->trace->host, *device = &clocks->trace->device;
  return device->start[other] > device->start[event] &&
         events_end(device, other) - device->start[event] > HARMLESS_SKEW &&
         events_end(host, clocks->launch[other]) < host->start[clocks->launch[event]];
}

static void forget_last_kernels(Clocks *clocks) {
  for (size_t stream = 0; stream < pool_count(&clocks->trace->threads); stream++)
    clocks->last_kernel[stream] = NONE;
}

// Returns the kernel that was noted before it on its stream, or NONE; which is also what a copy gets.
static uint32_t note_kernel(Clocks *clocks, uint32_t event) {
  const Events *device = &clocks->trace->device;
  if (device->kind[event] != KIND_KERNEL)
    return NONE;
  uint32_t before = clocks->last_kernel[device->thread[event]];
  clocks->last_kernel[device->thread[event]] = event;
  return before;
}

// In a sound trace no work is early or out of turn, and a device seldom idles for long while launched work
// waits.
static bool is_suspect(Clocks *clocks) {
  const Events *host = &clocks->trace->host, *device = &clocks->trace->device;
  Vec(int64_t) busy_until = {0};
  bool is_odd = false;
  forget_last_kernels(clocks);
  for (uint32_t event = 0; event < device->count && !is_odd; event++) {
    if (clocks->launch[event] == NONE)
      continue;
    uint32_t pid = trace_thread(clocks->trace, device->thread[event]).pid,
             before = note_kernel(clocks, event);
    vec_extend(&busy_until, pid + 1, -TIME_LIMIT);
    int64_t start = device->start[event], launched = host->start[clocks->launch[event]];
    is_odd = launched - start > HARMLESS_SKEW ||
             start - max_i64(launched, busy_until.items[pid]) > HARMLESS_SKEW ||
             (before != NONE && launched < host->start[clocks->launch[before]]);
    busy_until.items[pid] = max_i64(busy_until.items[pid], events_end(device, event));
  }
  vec_free(&busy_until);
  return is_odd;
}

static Stretch stretch_from(size_t first) {
  return (Stretch){first, -2 * TIME_LIMIT, 2 * TIME_LIMIT, false, false};
}

static Stretch stretch_of_event(const Clocks *clocks, uint32_t event, size_t position) {
  enum { BLOCKED = 200000 };
  const Events *host = &clocks->trace->host, *device = &clocks->trace->device;
  Stretch own = {position, host->start[clocks->launch[event]] - device->start[event],
                 clocks->horizon - device->start[event], !clocks->is_queued[event], false};
  uint32_t sync = clocks->sync[event];
  // Where no shift could fit the work in before the sync's end, the fault is in its duration.
  if (sync != NONE && events_end(host, sync) - events_end(device, event) >= own.least - HARMLESS_SKEW) {
    own.most = events_end(host, sync) - events_end(device, event);
    own.most_is_exact = host->duration[sync] > BLOCKED;
  }
  return own;
}

static void extend(Stretch *stretch, const Stretch *by) {
  stretch->least_is_exact = by->least > stretch->least ? by->least_is_exact : stretch->least_is_exact;
  stretch->least = max_i64(stretch->least, by->least);
  stretch->most_is_exact = by->most < stretch->most ? by->most_is_exact : stretch->most_is_exact;
  stretch->most = min_i64(stretch->most, by->most);
}

// A device that is ever idle starts some work right at its launch. One that never is makes the host wait.
static int64_t shift_of(const Stretch *stretch) {
  if (stretch->least <= HARMLESS_SKEW && stretch->most >= -HARMLESS_SKEW)
    return 0;
  int64_t late_return = stretch->least_is_exact ? HARMLESS_SKEW : 0;
  return stretch->most_is_exact && stretch->most - late_return > stretch->least ? stretch->most
                                                                                : stretch->least;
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
  DeviceClocks *check = &walk->clocks->check;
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
  uint32_t event = walk->events[position], ahead = note_kernel(walk->clocks, event);
  Stretch own = stretch_of_event(walk->clocks, event, position);
  int64_t start = device->start[event], shift = shift_of(&walk->whole),
          wait = position > 0 ? min_i64(start - walk->busy_until, shift - own.least) : 0;
  // After a jump, it must still follow the kernel ahead of it.
  bool has_one_ahead = ahead != NONE && walk->clocks->shift[ahead] == BLANK;
  Stretch after_jump = stretch_from(position);
  if (has_one_ahead)
    after_jump.least = min_i64(own.most, events_end(device, ahead) - start + shift);
  if (wait > walk->wait) {
    walk->before_wait = walk->whole;
    walk->since_wait = after_jump;
    walk->wait = wait;
  }
  bool is_out_of_turn = has_one_ahead && overtakes(walk->clocks, event, ahead),
       is_too_early = own.least - HARMLESS_SKEW > max_i64(shift, walk->whole.most),
       is_right_again = shift > HARMLESS_SKEW && own.least <= HARMLESS_SKEW && wait > shift / 2;
  int64_t overrun = walk->whole.least - own.most;
  if (is_out_of_turn || is_too_early || is_right_again) {
    end_stretch(walk, &walk->whole, position);
    begin_stretch(walk, after_jump);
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
}

static inline bool is_launched_earlier(const void *context, uint32_t a, uint32_t b) {
  const Clocks *clocks = context;
  return clocks->trace->host.start[clocks->launch[a]] < clocks->trace->host.start[clocks->launch[b]];
}

// Work with no launch goes with the launched work that is stamped nearest to it. `launched` is in order of
// stamps.
static void shift_unlaunched(Clocks *clocks, const Rows *rows, const Rows *launched) {
  const int64_t *start = clocks->trace->device.start;
  const uint32_t *near = launched->items;
  vec_each (event, rows) {
    while (near < &vec_last(launched) &&
           llabs(start[near[1]] - start[*event]) <= llabs(start[*near] - start[*event]))
      near++;
    if (clocks->launch[*event] == NONE)
      clocks->shift[*event] = clocks->shift[*near];
  }
}

static void mark_queued(Clocks *clocks, const Rows *rows) {
  enum { BACK_TO_BACK = 3000 };
  const Events *device = &clocks->trace->device;
  Vec(int64_t) stream_ends = {0};
  vec_each (event, rows) {
    vec_extend(&stream_ends, (size_t)device->thread[*event] + 1, -TIME_LIMIT);
    int64_t *end = &stream_ends.items[device->thread[*event]];
    // A longer overlap is a clock that jumped back, not a queue.
    clocks->is_queued[*event] = llabs(device->start[*event] - *end) <= BACK_TO_BACK;
    *end = events_end(device, *event);
  }
  vec_free(&stream_ends);
}

static void find_shifts(Clocks *clocks, const Rows *rows) {
  mark_queued(clocks, rows);
  Rows launched = {0};
  vec_each (event, rows) {
    clocks->shift[*event] = clocks->launch[*event] == NONE ? 0 : BLANK;
    if (clocks->launch[*event] != NONE)
      vec_push(&launched, *event);
  }
  if (!launched.items)
    return;
  sort_rows(launched.items, launched.count, is_launched_earlier, clocks);
  Walk walk = {clocks, launched.items, .busy_until = -TIME_LIMIT};
  begin_stretch(&walk, stretch_from(0));
  for (size_t position = 0; position < launched.count; position++)
    add_event(&walk, position);
  end_stretch(&walk, &walk.whole, launched.count);
  sort_rows_by(launched.items, launched.count, clocks->trace->device.start);
  shift_unlaunched(clocks, rows, &launched);
  vec_free(&launched);
}

static void move_work(Trace *trace, const int64_t *shift, unsigned threads) {
  Events *device = &trace->device;
  for (size_t event = 0; event < device->count; event++)
    events_move(device, event, shift[event]);
  events_sort_by_start(device, pool_count(&trace->threads), threads);
  trace_measure_again(trace);
}

static void correct(Clocks *clocks, Timeline *timeline) {
  Trace *trace = timeline->trace;
  clocks->sync = find_awaiting_syncs(timeline);
  clocks->horizon = horizon_of(trace);
  clocks->shift = NEW_ARRAY(int64_t, trace->device.count);
  clocks->is_queued = NEW_ARRAY(bool, trace->device.count);
  forget_last_kernels(clocks);
  DeviceRows devices = rows_of_each_device(trace, NULL);
  vec_each (rows, &devices)
    find_shifts(clocks, rows);
  if (clocks->check.shift)
    move_work(trace, clocks->shift, timeline->threads);
  device_rows_free(&devices);
  free(clocks->sync);
  free(clocks->shift);
  free(clocks->is_queued);
}

DeviceClocks timeline_correct_device_clocks(Timeline *timeline) {
  Clocks clocks = {timeline->trace, timeline_launches(timeline)->launch,
                   .last_kernel = NEW_ARRAY(uint32_t, pool_count(&timeline->trace->threads))};
  if (is_suspect(&clocks))
    correct(&clocks, timeline);
  free(clocks.last_kernel);
  return clocks.check;
}
