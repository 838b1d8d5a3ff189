#include "analyzers/timeline/false_stamps.h"

#include "analyzers/timeline/nesting.h"
#include "base/sort.h"

enum { MILLISECOND = 1000000, SECOND = 1000000000, DWARFS = 10 };

static bool repeats_earlier_work(const Events *device, size_t event) {
  enum { MOST_EQUAL_STARTS = 16 };
  for (size_t other = event;
       other-- > event - min_size(event, MOST_EQUAL_STARTS) && device->start[other] == device->start[event];)
    if (device->thread[other] == device->thread[event] && device->id[other] == device->id[event] &&
        device->name[other] == device->name[event] && device->duration[other] == device->duration[event])
      return device->id[event] > 0 && device->duration[event] > NESTING_SLACK;
  return false;
}

size_t drop_repeated_work(Trace *trace, unsigned threads) {
  Events *device = &trace->device;
  size_t repeats = 0;
  for (size_t event = 0; event < device->count; event++)
    repeats += repeats_earlier_work(device, event);
  if (repeats == 0)
    return 0;
  Rows kept = {0};
  for (uint32_t event = 0; event < device->count; event++)
    if (!repeats_earlier_work(device, event))
      vec_push(&kept, event);
  events_select(device, kept.items, kept.count, threads);
  vec_free(&kept);
  return repeats;
}

// Whether an event ends so long after `end` that all the rest of the recording is as nothing.
static bool dwarfs_recording(const Trace *trace, const Events *events, size_t row, int64_t end) {
  return events->duration[row] > SECOND && (events_end(events, row) - end) / DWARFS > end - trace->start;
}

// A stream runs one kernel at a time.
static bool outlasts_next_kernel(const Events *device, size_t event) {
  enum { MOST_LOOKED_AT = 1000 };
  for (size_t later = event + 1; later < min_size(device->count, event + MOST_LOOKED_AT); later++)
    if (device->thread[later] == device->thread[event] && device->id[later] != device->id[event] &&
        device->kind[later] == KIND_KERNEL && device->kind[event] == KIND_KERNEL)
      return events_end(device, later) < device->start[event] + device->duration[event] / 2;
  return false;
}

// The profiler waits for the device before it stops, so no work goes on long after the host's.
static uint32_t find_endless_work(const Trace *trace) {
  enum { LEAST_DURATION = 100 * MILLISECOND };
  const Events *device = &trace->device;
  Range host = NO_EXTENT;
  for (uint32_t event = 0; event < device->count; event++) {
    if (device->duration[event] < LEAST_DURATION)
      continue;
    host = host.first > host.last ? events_extent(&trace->host, host) : host;
    if ((trace->host.count > 0 && dwarfs_recording(trace, device, event, host.last)) ||
        outlasts_next_kernel(device, event))
      return event;
  }
  return NONE;
}

// An op whose end was never stamped. A long one that is real lies inside the spans around it.
static uint32_t find_endless_op(Timeline *timeline) {
  const int64_t WEEK = (int64_t)SECOND * 7 * 24 * 3600;
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  int64_t last_start = INT64_MIN;
  vec_each (crossing, &timeline_nesting(timeline)->crossings) {
    if (host->kind[crossing->by] == KIND_ANNOTATION || host->duration[crossing->by] <= SECOND)
      continue;
    for (size_t row = last_start == INT64_MIN ? 0 : host->count; row < host->count; row++)
      last_start = max_i64(last_start, host->start[row]);
    if (dwarfs_recording(trace, host, crossing->by, last_start))
      return crossing->by;
  }
  for (uint32_t row = 0; row < host->count && trace->end - trace->start > WEEK; row++)
    if (host->duration[row] > WEEK)
      return row;
  return NONE;
}

// With stamps in whole microseconds, a few kernels take no time.
static bool most_kernels_take_no_time(const Events *device) {
  enum { LEAST_WITNESSES = 4 };
  size_t kernels = 0, empty = 0;
  for (size_t event = 0; event < device->count; event++) {
    kernels += device->kind[event] == KIND_KERNEL;
    empty += device->kind[event] == KIND_KERNEL && device->duration[event] == 0;
  }
  return empty >= LEAST_WITNESSES && empty > kernels - kernels / 10 - 1;
}

void describe_false_durations(Timeline *timeline, Notes *faults) {
  const Trace *trace = timeline->trace;
  uint32_t event = find_endless_work(trace), op = trace->is_pytorch ? find_endless_op(timeline) : NONE;
  if (event != NONE)
    notes_add(
        faults,
        "a kernel's duration cannot be right, so device times are too high; %.80s lasts %.0f ms, long after "
        "the work that follows it",
        trace_text(trace, trace->device.name[event]), (double)trace->device.duration[event] / MILLISECOND);
  if (op != NONE)
    notes_add(
        faults,
        "an op's duration cannot be right, so host times are too high; %.80s lasts %.0f ms, long after the "
        "recording ends",
        trace_text(trace, trace->host.name[op]), (double)trace->host.duration[op] / MILLISECOND);
  if (most_kernels_take_no_time(&trace->device))
    notes_add(faults, "the profiler gave the kernels no duration, so device times are too low");
}
