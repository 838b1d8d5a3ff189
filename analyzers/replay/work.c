#include "analyzers/replay/work.h"

#include "analyzers/timeline/collectives.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"

// For traces that show neither.
enum { DEFAULT_LATENCY = 5000, DEFAULT_GAP = 1000 };
// Work that was launched this long before its lane came free was surely waiting in the queue.
enum { SURELY_QUEUED = 20000 };

int64_t take_usual_delay(Numbers *delays, int64_t otherwise) {
  enum { MOST_SORTED = 4096 };
  size_t stride = delays->count / MOST_SORTED + 1;
  delays->count = (delays->count + stride - 1) / stride;
  for (size_t i = 0; i < delays->count; i++)
    delays->items[i] = delays->items[i * stride];
  int64_t median = delays->count > 0 ? max_i64(lower_median(delays), 0) : otherwise;
  vec_free(delays);
  return median;
}

static bool starts_collectives(const char *name) {
  return starts_with(name, "c10d::");
}

// In order of start.
static Rows find_launchers(const Trace *trace) {
  bool *is_launcher = names_where(trace, starts_collectives);
  Rows launchers = {0};
  for (uint32_t row = 0; row < trace->host.count; row++)
    if (is_launcher[trace->host.name[row]])
      vec_push(&launchers, row);
  sort_rows_by(launchers.items, launchers.count, trace->host.start);
  free(is_launcher);
  return launchers;
}

// A collective on a CPU thread has no correlation. The last c10d op to start before it stands for its launch.
static void add_cpu_collective(const Events *host, const Rows *launchers, uint32_t span, uint32_t collective,
                               Works *works) {
  size_t low = 0, high = launchers->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (host->start[launchers->items[middle]] <= host->start[span])
      low = middle + 1;
    else
      high = middle;
  }
  vec_push(&works->list, (Work){.start = host->start[span],
                                .end = events_end(host, span),
                                .event = NONE,
                                .span = span,
                                .launch = low > 0 ? launchers->items[low - 1] : NONE,
                                .lane = host->thread[span],
                                .collective = collective});
}

static void list_work(Timeline *timeline, Works *works) {
  const Events *device = &timeline->trace->device;
  const uint32_t *launch = timeline_launches(timeline)->launch;
  vec_reserve(&works->list, device->count);
  for (uint32_t event = 0; event < device->count; event++)
    vec_push(&works->list, (Work){.start = device->start[event],
                                  .end = events_end(device, event),
                                  .event = event,
                                  .span = NONE,
                                  .launch = launch[event],
                                  .lane = device->thread[event],
                                  .collective = NONE});
  const TraceCollectives *collectives = timeline_collectives(timeline);
  Rows launchers = {0};
  if (collectives->list.count > 0 && collectives->list.items[0].device_event == NONE)
    launchers = find_launchers(timeline->trace);
  for (uint32_t i = 0; i < collectives->list.count; i++) {
    const Collective *collective = &collectives->list.items[i];
    if (collective->device_event != NONE)
      works->list.items[collective->device_event].collective = i;
    else if (device->count == 0)
      add_cpu_collective(&timeline->trace->host, &launchers, collective->span, i, works);
  }
  vec_free(&launchers);
}

static inline bool starts_earlier(const void *list, uint32_t a, uint32_t b) {
  return ((const Work *)list)[a].start < ((const Work *)list)[b].start;
}

static inline bool ends_earlier(const void *list, uint32_t a, uint32_t b) {
  return ((const Work *)list)[a].end < ((const Work *)list)[b].end;
}

static inline bool is_issued_earlier(const void *list, uint32_t a, uint32_t b) {
  return ((const Work *)list)[a].issued < ((const Work *)list)[b].issued;
}

ALWAYS_INLINE void sort_work(Works *works, RowPrecedes precedes) {
  Work *list = works->list.items;
  uint32_t *order = rows_in_order(works->list.count);
  sort_rows(order, works->list.count, precedes, list);
  // In place, a cycle at a time.
  for (uint32_t first = 0; first < works->list.count; first++) {
    Work displaced = list[first];
    uint32_t to = first;
    for (uint32_t from = order[to]; from != first; to = from, from = order[to]) {
      list[to] = list[from];
      order[to] = to;
    }
    list[to] = displaced;
    order[to] = to;
  }
  free(order);
}

// A call hands its work over as it returns, or as the first of that work starts. But work that followed
// straight on from other work during the call, as behind a blocking copy, may have been ready since it began.
static int64_t hand_over_time(const Events *host, const Work *work, int64_t lane_free) {
  int64_t called = host->start[work->launch], returned = events_end(host, work->launch);
  if (work->start >= returned)
    return returned;
  return lane_free > called && work->start - lane_free < SURELY_QUEUED ? called
                                                                       : max_i64(work->start, called);
}

// The work is in order of start.
static void find_issue_times(const Trace *trace, Works *works) {
  typedef struct {
    int64_t free, issued;
  } Lane;
  size_t lane_count = pool_count(&trace->threads);
  Lane *lanes = NEW_ARRAY(Lane, lane_count);
  for (size_t i = 0; i < lane_count; i++)
    lanes[i] = (Lane){INT64_MIN, INT64_MIN};
  uint32_t *first_of_launch = NEW_ZEROED(uint32_t, trace->host.count); // a position plus one
  vec_each (work, &works->list) {
    Lane *lane = &lanes[work->lane];
    work->handed_over = BLANK;
    if (work->launch != NONE) {
      uint32_t *first = &first_of_launch[work->launch];
      work->handed_over = *first && work->event != NONE ? works->list.items[*first - 1].handed_over
                                                        : hand_over_time(&trace->host, work, lane->free);
      *first = (uint32_t)(work - works->list.items) + 1;
      work->issued = lane->issued = max_i64(lane->issued, work->handed_over);
    }
    lane->free = max_i64(lane->free, work->end);
  }
  vec_each (work, &works->list) // what has no launch was issued by the time it started
    work->issued = work->launch == NONE ? work->start : work->issued;
  for (size_t i = 0; i < lane_count; i++)
    lanes[i].issued = INT64_MAX;
  for (size_t i = works->list.count; i-- > 0;) {
    Work *work = &works->list.items[i];
    work->issued = lanes[work->lane].issued =
        work->launch == NONE ? min_i64(work->issued, lanes[work->lane].issued) : work->issued;
  }
  free(first_of_launch);
  free(lanes);
}

static void link_lanes(const Trace *trace, Works *works) {
  uint32_t *last = NEW_ZEROED(uint32_t, pool_count(&trace->threads)); // a position plus one
  Numbers latencies = {0}, gaps = {0};
  for (uint32_t i = 0; i < works->list.count; i++) {
    Work *work = &works->list.items[i];
    work->previous = last[work->lane] - 1;
    int64_t lane_free = work->previous == NONE ? -TIME_LIMIT : works->list.items[work->previous].end;
    if (work->end >= lane_free)
      last[work->lane] = i + 1;
    if (work->launch != NONE && lane_free <= work->handed_over)
      vec_push(&latencies, work->start - work->handed_over);
    else if (work->previous != NONE &&
             (work->launch == NONE || work->handed_over + SURELY_QUEUED < lane_free))
      vec_push(&gaps, work->start - lane_free);
  }
  // Where nearly all of them waited for something else, their median is no latency.
  works->usual_latency = min_i64(take_usual_delay(&latencies, DEFAULT_LATENCY), SURELY_QUEUED);
  works->usual_gap = min_i64(take_usual_delay(&gaps, DEFAULT_GAP), DEFAULT_LATENCY);
  free(last);
}

const Works *timeline_works(Timeline *timeline) {
  const Works *made = timeline_claim(timeline, &timeline->works);
  if (made)
    return made;
  Works *works = TIMELINE_NEW(timeline, Works, 1);
  list_work(timeline, works);
  timeline_own(timeline, works->list.items);
  sort_work(works, starts_earlier);
  find_issue_times(timeline->trace, works);
  sort_work(works, is_issued_earlier);
  link_lanes(timeline->trace, works);
  works->is_launch = TIMELINE_NEW(timeline, bool, timeline->trace->host.count);
  vec_each (work, &works->list)
    if (work->event != NONE && work->launch != NONE)
      works->is_launch[work->launch] = true;
  works->by_end = timeline_own(timeline, rows_in_order(works->list.count));
  sort_rows(works->by_end, works->list.count, ends_earlier, works->list.items);
  return timeline_publish(timeline, &timeline->works, works);
}

typedef struct {
  const Works *works;
  int64_t time;
} Deadline;

static inline bool ends_by_deadline(const void *context, size_t position) {
  const Deadline *deadline = context;
  return deadline->works->list.items[deadline->works->by_end[position]].end <= deadline->time;
}

uint32_t works_last_to_end(const Works *works, size_t issued, int64_t after, int64_t by,
                           uint32_t skipped_lane, size_t *hint) {
  enum { MOST_PASSED_OVER = 64 };
  *hint = search_near(*hint, works->list.count, ends_by_deadline, &(Deadline){works, by});
  for (size_t place = *hint; place > 0 && place + MOST_PASSED_OVER > *hint; place--) {
    uint32_t position = works->by_end[place - 1];
    const Work *work = &works->list.items[position];
    if (work->end <= after)
      break;
    if (position < issued && work->lane != skipped_lane)
      return position;
  }
  return NONE;
}
