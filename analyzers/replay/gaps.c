#include "analyzers/replay/gaps.h"

#include "analyzers/replay/host_chain.h"
#include "analyzers/replay/stints.h"
#include "analyzers/timeline/devices.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/windows.h"
#include "model/advice.h"
#include "model/breakdown.h"

enum { LONGEST_HAND_OVER = 30000 };

typedef struct {
  const Events *host, *device;
  const HostChain *chain;
  const uint32_t *parent, *launch;
  const bool *is_step;
  const Window *windows;
  int64_t *time_of_name; // all 0 between gaps
  Rows named;            // the spans whose names have time
  size_t hint;
  void (*visit)(void *context, const Gap *gap);
  void *context;
} Walk;

static bool is_step_or_none(const Walk *walk, uint32_t span) {
  return span == NONE || walk->is_step[walk->host->name[span]];
}

// Of the spans that stand directly in the step, one with the name that takes the most time.
static uint32_t busiest_outer_span(Walk *walk, int64_t from, int64_t to) {
  int64_t most = 0, in_no_span = 0;
  uint32_t busiest = NONE;
  for (Piece piece; chain_take_piece(walk->chain, &from, to, &walk->hint, &piece);) {
    uint32_t span = piece.span;
    for (int i = 0;
         i < MOST_ANCESTORS && !is_step_or_none(walk, span) && !is_step_or_none(walk, walk->parent[span]);
         i++)
      span = walk->parent[span];
    int64_t *time = span == NONE ? &in_no_span : &walk->time_of_name[walk->host->name[span]];
    if (*time == 0 && span != NONE)
      vec_push(&walk->named, span);
    *time += piece.to - piece.from;
    busiest = *time > most ? span : busiest;
    most = max_i64(most, *time);
  }
  vec_each (span, &walk->named)
    walk->time_of_name[walk->host->name[*span]] = 0;
  walk->named.count = 0;
  return busiest;
}

// The innermost span that is open for over half of the time. It must be open in the middle.
static uint32_t cause_of(Walk *walk, int64_t from, int64_t to) {
  size_t piece = chain_piece_at(walk->chain, from + (to - from) / 2, &walk->hint);
  uint32_t span = piece < walk->chain->spans.count ? walk->chain->spans.items[piece] : NONE;
  for (int i = 0; i < MOST_ANCESTORS && !is_step_or_none(walk, span); i++, span = walk->parent[span])
    if (min_i64(events_end(walk->host, span), to) - max_i64(walk->host->start[span], from) > (to - from) / 2)
      return span;
  return busiest_outer_span(walk, from, to);
}

static void visit_gap(Walk *walk, Gap gap) {
  if (gap.from >= gap.to)
    return;
  uint32_t launch = gap.before == NONE ? NONE : walk->launch[gap.before];
  int64_t launched = launch == NONE ? gap.to : min_i64(events_end(walk->host, launch), gap.to);
  bool is_short = gap.to - gap.from < LONGEST_HAND_OVER;
  if (launch == NONE ? is_short && gap.before != NONE : launched <= gap.from)
    gap.type = is_short ? GAP_IN_HAND_OVER : GAP_IN_QUEUE;
  else if (gap.to - launched > max_i64(launched - gap.from, LONGEST_HAND_OVER))
    gap.type = GAP_IN_QUEUE;
  gap.cause = gap.type == GAP_FOR_HOST ? cause_of(walk, gap.from, launched) : NONE;
  walk->visit(walk->context, &gap);
}

// A gap that crosses into the next step counts for the step that holds its middle.
static uint32_t step_of_gap(const Walk *walk, const Gap *gap, uint32_t earliest, const Stint *stint) {
  uint32_t step = earliest;
  while (step < stint->last && walk->windows[step].end <= gap->from + (gap->to - gap->from) / 2)
    step++;
  return step;
}

static void walk_device(Walk *walk, Timeline *timeline, const Rows *events) {
  const Events *device = walk->device;
  size_t next = 0, next_step = 0;
  uint32_t last = NONE; // the event that ends last so far
  for (Stint stint; next_stint(timeline, &next_step, &stint);) {
    Gap gap = {.step = (uint32_t)stint.first, .device_event = events->items[0]};
    for (bool is_over = false; !is_over;) {
      is_over = next == events->count || device->start[events->items[next]] >= stint.end;
      gap.after = last != NONE && events_end(device, last) >= stint.start ? last : NONE;
      gap.before = is_over ? NONE : events->items[next++];
      gap.from = gap.after == NONE ? stint.start : events_end(device, last);
      gap.to = is_over ? stint.end : device->start[gap.before];
      gap.step = gap.from < gap.to ? step_of_gap(walk, &gap, gap.step, &stint) : gap.step;
      visit_gap(walk, gap);
      if (!is_over && (last == NONE || events_end(device, gap.before) >= events_end(device, last)))
        last = gap.before;
    }
  }
}

void timeline_walk_gaps(Timeline *timeline, void (*visit)(void *context, const Gap *gap), void *context) {
  const Trace *trace = timeline->trace;
  Walk walk = {&trace->host, &trace->device, .visit = visit, .context = context};
  DeviceRows devices = rows_of_each_device(trace, NULL);
  drop_unused_devices(trace, &devices);
  walk.chain = timeline_host_chain(timeline);
  walk.parent = timeline_nesting(timeline)->parent;
  walk.launch = timeline_launches(timeline)->launch;
  walk.is_step = timeline_names(timeline)->is_step;
  walk.windows = timeline_windows(timeline)->of_step;
  walk.time_of_name = NEW_ZEROED(int64_t, pool_count(&trace->strings));
  vec_each (events, &devices)
    walk_device(&walk, timeline, events);
  device_rows_free(&devices);
  free(walk.time_of_name);
  vec_free(&walk.named);
}

const char *gap_cause_name(Timeline *timeline, const Gap *gap) {
  if (gap->type != GAP_FOR_HOST)
    return gap->type == GAP_IN_QUEUE ? QUEUED_ROW : HAND_OVER_ROW;
  return gap->cause == NONE ? IDLE_ROW
                            : timeline_names(timeline)->label[timeline->trace->host.name[gap->cause]];
}
