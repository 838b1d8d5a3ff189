#include "analyzers/timeline/wall.h"

#include "analyzers/timeline/backward.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "base/sort.h"

void wall_needs(TraceNeeds *needs) {
  backward_needs(needs);
}

// Follows the ops and annotations of all threads through time.
typedef struct {
  const Events *host;
  Rows by_start;
  size_t started;
  bool *drives; // by thread: it has a step or backward work, unlike a helper such as a pin-memory thread
  Rows open[2]; // on helpers and on driving threads, in order of start; those under the top may have ended
} HostSweep;

static HostSweep start_sweep(Timeline *timeline) {
  const Events *host = &timeline->trace->host;
  const bool *is_step = timeline_names(timeline)->is_step;
  const uint32_t *backward_op = timeline_backward(timeline)->op_around;
  HostSweep sweep = {.host = host, .drives = NEW_ZEROED(bool, pool_count(&timeline->trace->threads))};
  vec_reserve(&sweep.by_start, host->count);
  for (uint32_t row = 0; row < host->count; row++) {
    if (is_step[host->name[row]] || backward_op[row] != NONE)
      sweep.drives[host->thread[row]] = true;
    sweep.by_start.items[sweep.by_start.count] = row;
    sweep.by_start.count += host->kind[row] != KIND_RUNTIME;
  }
  sort_rows_by(sweep.by_start.items, sweep.by_start.count, host->start);
  return sweep;
}

static inline void drop_ended(const Events *host, Rows *open, int64_t now) {
  while (open->count > 0 && events_end(host, vec_last(open)) <= now)
    open->count--;
}

// The span that counts at `now`, or NONE. Lowers `until` to when that may change.
static inline uint32_t span_at(HostSweep *sweep, int64_t now, int64_t *until) {
  const Events *host = sweep->host;
  for (; sweep->started < sweep->by_start.count; sweep->started++) {
    uint32_t row = sweep->by_start.items[sweep->started];
    if (host->start[row] > now) {
      *until = min_i64(*until, host->start[row]);
      break;
    }
    Rows *open = &sweep->open[sweep->drives[host->thread[row]]];
    drop_ended(host, open, now);
    vec_push(open, row);
  }
  for (int drives = 1; drives >= 0; drives--) {
    Rows *open = &sweep->open[drives];
    drop_ended(host, open, now);
    if (open->count > 0) {
      *until = min_i64(*until, events_end(host, vec_last(open)));
      return vec_last(open);
    }
  }
  return NONE;
}

PeriodWalk timeline_periods(Timeline *timeline) {
  const Phases *phases = timeline->options->only_marked_steps ? NULL : timeline_phases(timeline);
  return (PeriodWalk){.windows = timeline_windows(timeline)->of_step,
                      .window_count = timeline_steps(timeline)->list.count,
                      .busy = &timeline_activity(timeline)->busy,
                      .launches = timeline_launches(timeline),
                      .phases = phases,
                      .phase_end = phases ? INT64_MIN : INT64_MAX,
                      .now = timeline->trace->start,
                      .end = timeline->trace->end};
}

bool next_period(PeriodWalk *periods, WallCharge *period) {
  int64_t now = periods->now;
  if (now >= periods->end)
    return false;
  *period = (WallCharge){now, periods->end, NONE, NONE, NONE};
  while (periods->next_window < periods->window_count && periods->windows[periods->next_window].end <= now)
    periods->next_window++;
  if (periods->next_window < periods->window_count) {
    const Window *window = &periods->windows[periods->next_window];
    period->step = window->start <= now ? (uint32_t)periods->next_window : NONE;
    period->to = period->step == NONE ? window->start : window->end;
  }
  while (periods->next_busy < periods->busy->count && periods->busy->items[periods->next_busy].to <= now)
    periods->next_busy++;
  if (periods->next_busy < periods->busy->count) {
    const Busy *work = &periods->busy->items[periods->next_busy];
    period->device_event = work->from <= now ? work->event : NONE;
    period->to = min_i64(period->to, period->device_event == NONE ? work->from : work->to);
  }
  if (periods->phase_end <= now)
    periods->phase_end = phases_next_change(periods->phases, now, &periods->next_phase);
  if (period->device_event == NONE)
    period->to = min_i64(period->to, periods->phase_end);
  else
    period->span = launch_site(periods->launches, period->device_event);
  periods->now = period->to;
  return true;
}

void timeline_walk_wall(Timeline *timeline, void (*visit)(void *context, const WallCharge *charge),
                        void *context) {
  const Selection *selection = timeline_selection(timeline);
  HostSweep sweep = start_sweep(timeline);
  PeriodWalk periods = timeline_periods(timeline);
  for (WallCharge charge; next_period(&periods, &charge);) {
    if (!is_selected(selection->steps, charge.step))
      continue;
    for (int64_t until = charge.to; charge.from < until; charge.from = charge.to) {
      charge.to = until;
      if (charge.device_event == NONE)
        charge.span = span_at(&sweep, charge.from, &charge.to);
      if (is_selected(selection->within, charge.span))
        visit(context, &charge);
    }
  }
  vec_free(&sweep.by_start);
  vec_free(&sweep.open[0]);
  vec_free(&sweep.open[1]);
  free(sweep.drives);
}
