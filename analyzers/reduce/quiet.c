#include "analyzers/reduce/quiet.h"

#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"

enum {
  LONGEST_PERIOD = 16,
  LONG_CALLS_IN_A_STEP = 200, // a call is long if so many would fill a step
};

typedef struct {
  uint32_t step; // counts the selected steps
  int64_t time;
} LongCall;

// One call of the step, over all the steps that make it.
typedef struct {
  int64_t least, count;
  Vec(LongCall) long_calls;
} Call;

typedef struct {
  Vec(Call) calls;
  uint32_t step, made; // how many calls the row has made in that step so far
  // Time that is no call's, such as idle time, counts as one call of each step.
  Call loose;
  uint32_t loose_step;
  int64_t loose_time;
} RowCalls;

struct QuietCounter {
  Timeline *timeline;
  const uint32_t *row_of_span, *owner_of_work;
  int64_t *time_of_span, *time_of_work;
  uint32_t *row_of_work;
  uint32_t *place_of_step; // among the selected ones
  size_t step_count;
  int64_t long_time;
  Vec(RowCalls) rows;
};

QuietCounter *quiet_counter_new(Timeline *timeline, const uint32_t *row_of_span) {
  const Selection *selection = timeline_selection(timeline);
  size_t all_steps = timeline_steps(timeline)->list.count;
  QuietCounter *counter = NEW_ARRAY(QuietCounter, 1);
  *counter = (QuietCounter){.timeline = timeline,
                            .row_of_span = row_of_span,
                            .owner_of_work = timeline_launches(timeline)->owner,
                            .time_of_span = NEW_ZEROED(int64_t, timeline->trace->host.count),
                            .time_of_work = NEW_ZEROED(int64_t, timeline->trace->device.count),
                            .row_of_work = NEW_ZEROED(uint32_t, timeline->trace->device.count),
                            .place_of_step = NEW_ARRAY(uint32_t, all_steps)};
  for (size_t step = 0; step < all_steps; step++)
    counter->place_of_step[step] =
        is_selected(selection->steps, step) ? (uint32_t)counter->step_count++ : NONE;
  counter->long_time = selection->elapsed / max_i64((int64_t)counter->step_count, 1) / LONG_CALLS_IN_A_STEP;
  return counter;
}

static inline RowCalls *calls_of_row(QuietCounter *counter, uint32_t row) {
  vec_extend(&counter->rows, (size_t)row + 1, (RowCalls){0});
  return &counter->rows.items[row];
}

static inline void observe(const QuietCounter *counter, Call *call, uint32_t step, int64_t time) {
  call->least = call->count++ == 0 ? time : min_i64(call->least, time);
  if (time > counter->long_time && counter->place_of_step[step] != NONE)
    vec_push(&call->long_calls, (LongCall){counter->place_of_step[step], time});
}

static void end_loose_step(const QuietCounter *counter, RowCalls *row) {
  if (row->loose_time > 0)
    observe(counter, &row->loose, row->loose_step, row->loose_time);
  row->loose_time = 0;
}

void quiet_counter_add(QuietCounter *counter, const WallCharge *charge, uint32_t row) {
  int64_t time = charge->to - charge->from;
  uint32_t work = charge->device_event, span = work == NONE ? charge->span : counter->owner_of_work[work];
  if (span != NONE && counter->row_of_span[span] == row) {
    counter->time_of_span[span] += time;
  } else if (work != NONE) {
    counter->time_of_work[work] += time;
    counter->row_of_work[work] = row;
  } else if (charge->step != NONE) {
    RowCalls *calls = calls_of_row(counter, row);
    if (calls->loose_step != charge->step)
      end_loose_step(counter, calls);
    calls->loose_step = charge->step;
    calls->loose_time += time;
  }
}

static inline void observe_next_call(QuietCounter *counter, uint32_t position, uint32_t step, int64_t time) {
  if (step == NONE)
    return;
  RowCalls *row = calls_of_row(counter, position);
  row->made = row->step == step ? row->made + 1 : 1;
  row->step = step;
  vec_extend(&row->calls, row->made, (Call){0});
  observe(counter, &row->calls.items[row->made - 1], step, time);
}

static void observe_spans(QuietCounter *counter) {
  const Events *host = &counter->timeline->trace->host;
  const Nesting *nesting = timeline_nesting(counter->timeline);
  const Steps *steps = timeline_steps(counter->timeline);
  for (size_t span = host->count; span-- > 0;)
    if (nesting->is_folded[span])
      counter->time_of_span[nesting->parent[span]] += counter->time_of_span[span];
  for (size_t span = 0, hint = 0; span < host->count; span++)
    if (counter->row_of_span[span] != NONE && !nesting->is_folded[span] && host->kind[span] != KIND_RUNTIME)
      observe_next_call(counter, counter->row_of_span[span], steps_at(steps, host->start[span], &hint),
                        counter->time_of_span[span]);
}

static void observe_work(QuietCounter *counter) {
  const uint32_t *step_of_work = timeline_windows(counter->timeline)->step_of_work;
  for (size_t work = 0; work < counter->timeline->trace->device.count; work++)
    if (counter->time_of_work[work] > 0)
      observe_next_call(counter, counter->row_of_work[work], step_of_work[work], counter->time_of_work[work]);
}

// What the call takes beyond its least in every `period`-th step without fail, at the best offset.
static int64_t excess_at_period(const Call *call, size_t period, size_t step_count) {
  int64_t least[LONGEST_PERIOD] = {0}, best = 0;
  size_t seen[LONGEST_PERIOD] = {0};
  vec_each (long_call, &call->long_calls) {
    size_t offset = long_call->step % period;
    least[offset] = seen[offset]++ == 0 ? long_call->time : min_i64(least[offset], long_call->time);
  }
  for (size_t offset = 0; offset < period; offset++) {
    size_t turns = (step_count - offset + period - 1) / period;
    int64_t excess = least[offset] - call->least;
    if (turns >= 2 && seen[offset] == turns && excess > call->least / 2)
      best = max_i64(best, scaled(excess, (int64_t)turns, 1));
  }
  return best;
}

// The least time hides a cost that comes every few steps. Its regularity tells it from an interruption.
static int64_t periodic_excess(const Call *call, size_t step_count) {
  int64_t longest = 0, best = 0;
  vec_each (long_call, &call->long_calls)
    longest = max_i64(longest, long_call->time);
  if (longest - call->least <= call->least / 2)
    return 0;
  for (size_t period = 2; period <= LONGEST_PERIOD && period < step_count; period++)
    best = max_i64(best, excess_at_period(call, period, step_count));
  return best;
}

static void add_call(const QuietCounter *counter, Call *call, int64_t *figures) {
  add_to(&figures[FIGURE_QUIET], scaled(call->least, call->count, 1));
  add_to(&figures[FIGURE_PERIODIC], periodic_excess(call, counter->step_count));
  vec_free(&call->long_calls);
}

void quiet_counter_finish(QuietCounter *counter, Breakdown *breakdown) {
  observe_spans(counter);
  observe_work(counter);
  for (uint32_t position = 0; position < breakdown->rows.count; position++) {
    RowCalls *row = calls_of_row(counter, position);
    int64_t *figures = breakdown->rows.items[position].figures;
    figures[FIGURE_QUIET] = figures[FIGURE_PERIODIC] = 0;
    end_loose_step(counter, row);
    row->loose.least = row->loose.count < (int64_t)counter->step_count ? 0 : row->loose.least;
    add_call(counter, &row->loose, figures);
    vec_each (call, &row->calls)
      add_call(counter, call, figures);
    vec_free(&row->calls);
  }
  vec_free(&counter->rows);
  free(counter->time_of_span);
  free(counter->time_of_work);
  free(counter->row_of_work);
  free(counter->place_of_step);
  free(counter);
}
