#include "analyzers/timeline/wall.h"

#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/backward.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/phases.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"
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

void timeline_walk_wall(Timeline *timeline, void (*visit)(void *context, const WallCharge *charge),
                        void *context) {
  const Steps *steps = timeline_steps(timeline);
  const Window *windows = timeline_windows(timeline)->of_step;
  const Selection *selection = timeline_selection(timeline);
  const BusyList *busy = &timeline_activity(timeline)->busy;
  const Launches *launches = timeline_launches(timeline);
  HostSweep sweep = start_sweep(timeline);
  const Phases *phases = timeline->options->only_marked_steps ? NULL : timeline_phases(timeline);
  int64_t phase_end = phases ? INT64_MIN : INT64_MAX;
  size_t next_busy = 0, next_step = 0, next_phase = 0;
  for (int64_t now = timeline->trace->start, end = timeline->trace->end; now < end;) {
    WallCharge charge = {now, end, NONE, NONE, NONE};
    while (next_step < steps->list.count && windows[next_step].end <= now)
      next_step++;
    if (next_step < steps->list.count) {
      const Window *window = &windows[next_step];
      charge.step = window->start <= now ? (uint32_t)next_step : NONE;
      charge.to = charge.step == NONE ? window->start : window->end;
    }
    while (next_busy < busy->count && busy->items[next_busy].to <= now)
      next_busy++;
    if (next_busy < busy->count) {
      const Busy *work = &busy->items[next_busy];
      charge.device_event = work->from <= now ? work->event : NONE;
      charge.to = min_i64(charge.to, charge.device_event == NONE ? work->from : work->to);
    }
    if (phases && phase_end <= now)
      phase_end = phases_next_change(phases, now, &next_phase);
    if (charge.device_event == NONE)
      charge.to = min_i64(charge.to, phase_end);
    int64_t until = charge.to;
    if (!is_selected(selection->steps, charge.step))
      charge.from = until;
    for (; charge.from < until; charge.from = charge.to) {
      charge.to = until;
      charge.span = charge.device_event != NONE ? launch_site(launches, charge.device_event)
                                                : span_at(&sweep, charge.from, &charge.to);
      if (is_selected(selection->within, charge.span))
        visit(context, &charge);
    }
    now = until;
  }
  vec_free(&sweep.by_start);
  vec_free(&sweep.open[0]);
  vec_free(&sweep.open[1]);
  free(sweep.drives);
}
