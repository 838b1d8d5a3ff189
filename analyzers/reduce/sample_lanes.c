#include "analyzers/reduce/sample_lanes.h"

#include "analyzers/reduce/sample_bands.h"
#include "analyzers/replay/critical_path.h"
#include "analyzers/timeline/classes.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/steps.h"

enum { MOST_THREADS = 8, MOST_STREAMS = 24, NO_LANE = UINT8_MAX };

typedef struct {
  Timeline *timeline;
  const Trace *trace;
  uint32_t step;
  Layout layout;
  uint32_t *of_host, *of_device; // by row: the position of its span plus one, or 0
} Drawer;

static Rows rows_in_range(const Events *events, Window range) {
  Rows rows = {0};
  for (uint32_t row = 0; row < events->count; row++)
    if (events->start[row] < range.end && events_end(events, row) > range.start)
      vec_push(&rows, row);
  return rows;
}

static void name_lane(Buffer *name, const Trace *trace, uint32_t thread, LaneRole role) {
  Slice given = slice_trim(slice_of(trace_thread_name(trace, thread)));
  const char *pid = trace_pid(trace, thread), *tid = trace_tid(trace, thread);
  if (role == LANE_OF_STREAM)
    buffer_printf(name, "%s%s, ", is_digit(*pid) ? "GPU " : "", pid);
  if (slice_length(given) > 0)
    buffer_add_slice(name, given);
  else
    buffer_printf(name, "%s%s", !is_digit(*tid) ? "" : role == LANE_OF_STREAM ? "stream " : "thread ", tid);
}

static bool is_on_lower_device(const void *trace, uint32_t a, uint32_t b) {
  return compare_naturally(trace_pid(trace, a), trace_pid(trace, b)) < 0;
}

// Adds lanes for the busiest threads or streams. Returns the lane of each, or NO_LANE.
static uint8_t *add_busiest_lanes(Drawer *drawer, const Events *events, const Rows *rows, LaneRole role) {
  Layout *layout = &drawer->layout;
  size_t count = pool_count(&drawer->trace->threads),
         most = role == LANE_OF_THREAD ? MOST_THREADS : MOST_STREAMS;
  // Time is negated, so that the busiest come first.
  int64_t *negated_time = NEW_ZEROED(int64_t, count), *busy_until = NEW_ARRAY(int64_t, count);
  uint8_t *lane_of = NEW_ARRAY(uint8_t, count);
  Rows used = {0};
  memset(lane_of, NO_LANE, count);
  vec_each (row, rows) {
    uint32_t thread = events->thread[*row];
    if (lane_of[thread] == NO_LANE) {
      vec_push(&used, thread);
      lane_of[thread] = 0;
      busy_until[thread] = layout->range.start;
    }
    int64_t end = max_i64(busy_until[thread], min_i64(events_end(events, *row), layout->range.end));
    negated_time[thread] -= end - min_i64(end, max_i64(busy_until[thread], events->start[*row]));
    busy_until[thread] = end;
  }
  sort_rows_by(used.items, used.count, negated_time);
  if (role == LANE_OF_STREAM)
    sort_rows(used.items, min_size(used.count, most), is_on_lower_device, drawer->trace);
  for (size_t i = 0; i < used.count; i++) {
    lane_of[used.items[i]] = i < most ? layout_add_lane(layout, role, "") : NO_LANE;
    if (i < most)
      name_lane(&vec_last(&layout->lanes).name, drawer->trace, used.items[i], role);
    layout->lost_lanes += i >= most;
  }
  vec_free(&used);
  free(negated_time);
  free(busy_until);
  return lane_of;
}

static LaneSpan span_of_event(const Trace *trace, const Events *events, uint32_t row, uint8_t lane) {
  return (LaneSpan){events->start[row], events_end(events, row), .name = trace_text(trace, events->name[row]),
                    .parent = NONE,     .launch = NONE,          .lane = lane};
}

static uint32_t span_of_host_row(const Drawer *drawer, uint32_t row) {
  return row == NONE || drawer->of_host[row] == 0 ? NONE : drawer->of_host[row] - 1;
}

static void add_threads(Drawer *drawer) {
  Layout *layout = &drawer->layout;
  const Events *host = &drawer->trace->host;
  const Nesting *nesting = timeline_nesting(drawer->timeline);
  const Step *step = &timeline_steps(drawer->timeline)->list.items[drawer->step];
  Rows rows = rows_in_range(host, layout->range);
  uint8_t *lane_of = add_busiest_lanes(drawer, host, &rows, LANE_OF_THREAD);
  vec_each (row, &rows) {
    LaneSpan span = span_of_event(drawer->trace, host, *row, lane_of[host->thread[*row]]);
    if (span.lane == NO_LANE || span.end == span.start)
      continue;
    span.parent = span_of_host_row(drawer, nesting->parent[*row]);
    if (span.parent != NONE && nesting->is_folded[*row]) {
      drawer->of_host[*row] = span.parent + 1;
      continue;
    }
    span.level = span.parent == NONE ? 0 : (uint8_t)(layout->spans.items[span.parent].level + 1);
    span.category = span.start < step->end ? KIND_NAMES[host->kind[*row]] : NULL;
    drawer->of_host[*row] = layout_place(layout, span);
  }
  free(lane_of);
  vec_free(&rows);
}

static void add_streams(Drawer *drawer) {
  Timeline *timeline = drawer->timeline;
  const Events *device = &drawer->trace->device;
  const uint32_t *owner = timeline_launches(timeline)->owner,
                 *step_of_work = timeline_windows(timeline)->step_of_work;
  const uint16_t *classes = timeline_classes(timeline);
  Rows rows = rows_in_range(device, drawer->layout.range);
  uint8_t *lane_of = add_busiest_lanes(drawer, device, &rows, LANE_OF_STREAM);
  vec_each (row, &rows) {
    LaneSpan span = span_of_event(drawer->trace, device, *row, lane_of[device->thread[*row]]);
    if (span.lane == NO_LANE)
      continue;
    span.launch = span_of_host_row(drawer, owner[*row]);
    if (span.launch == NONE) // a captured op takes no time, and is not drawn
      span.launch = span_of_host_row(drawer, timeline_launches(timeline)->launch[*row]);
    if (step_of_work[*row] == drawer->step)
      span.category = class_name(timeline->options->classes, classes[*row]);
    drawer->of_device[*row] = layout_place(&drawer->layout, span);
  }
  free(lane_of);
  vec_free(&rows);
}

// A span that was too deep to draw leaves its mark on an ancestor.
static uint32_t span_of_piece(const Drawer *drawer, const PathPiece *piece) {
  if (piece->device_event != NONE)
    return drawer->of_device[piece->device_event] == 0 ? NONE : drawer->of_device[piece->device_event] - 1;
  const uint32_t *parent = timeline_nesting(drawer->timeline)->parent;
  uint32_t row = piece->span;
  while (row != NONE && drawer->of_host[row] == 0)
    row = parent[row];
  return span_of_host_row(drawer, row);
}

static void add_path(Drawer *drawer, uint8_t lane) {
  Layout *layout = &drawer->layout;
  Path path = {0};
  uint32_t last = NONE;
  find_critical_path(drawer->timeline, drawer->step, &path);
  for (size_t i = path.count; i-- > 0;) {
    const PathPiece *piece = &path.items[i];
    LaneSpan stretch = {piece->from, piece->to, .name = BOUND_NAMES[piece->bound], .lane = lane};
    layout_add_stretch(layout, &last, stretch, 0);
    uint32_t span = span_of_piece(drawer, piece);
    if (span == NONE)
      continue;
    layout->spans.items[span].on_path += piece->to - piece->from;
    stretch = (LaneSpan){piece->from, piece->to, .name = "", .lane = layout->spans.items[span].lane,
                         .level = PATH_LEVEL};
    layout_add_stretch(layout, &layout->lanes.items[stretch.lane].last_of_path, stretch, 0);
  }
  vec_free(&path);
}

Layout lay_out_step(Timeline *timeline, uint32_t step) {
  const Trace *trace = timeline->trace;
  Window range = timeline_windows(timeline)->of_step[step];
  range.start = min_i64(range.start, timeline_steps(timeline)->list.items[step].start);
  Drawer drawer = {timeline,
                   trace,
                   step,
                   {.range = range},
                   NEW_ZEROED(uint32_t, trace->host.count),
                   NEW_ZEROED(uint32_t, trace->device.count)};
  uint8_t lane_of_path = layout_add_lane(&drawer.layout, LANE_OF_PATH, "Critical path");
  add_host_bands(timeline, step, &drawer.layout);
  add_threads(&drawer);
  add_device_bands(timeline, step, &drawer.layout);
  add_streams(&drawer);
  add_path(&drawer, lane_of_path);
  free(drawer.of_host);
  free(drawer.of_device);
  return drawer.layout;
}
