#include "analyzers/excerpt.h"

#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "base/search.h"
#include "model/excerpt.h"

// Apart from each other, and in order.
typedef Vec(Range) Periods;

void excerpt_needs(TraceNeeds *needs) {
  *needs = (TraceNeeds){.frames = true,
                        .flows = true,
                        .memory = true,
                        .syncs = true,
                        .overheads = true,
                        .comm_calls = true,
                        .args = ARG_BIT(ARG_FIRST_CUSTOM) - 1};
}

static int compare_starts(const void *a, const void *b) {
  return compare_i64(((const Range *)a)->first, ((const Range *)b)->first);
}

static void join_overlapping(Periods *periods) {
  if (periods->count == 0)
    return;
  qsort(periods->items, periods->count, sizeof(Range), compare_starts);
  Range *joined = periods->items;
  vec_each (period, periods) {
    if (period->first <= joined->last)
      joined->last = max_i64(joined->last, period->last);
    else
      *++joined = *period;
  }
  periods->count = (size_t)(joined - periods->items) + 1;
}

// The host's time that the selection covers.
static Periods selected_periods(Timeline *timeline, const Trace *copy) {
  const Selection *selection = timeline_selection(timeline);
  const Steps *steps = timeline_steps(timeline);
  Periods periods = {0};
  if (selection->within) {
    for (size_t row = 0; row < copy->host.count; row++)
      vec_push(&periods, (Range){copy->host.start[row], events_end(&copy->host, row)});
  } else if (selection->steps) {
    for (size_t i = 0; i < steps->list.count; i++)
      if (selection->steps[i])
        vec_push(&periods, (Range){steps->list.items[i].start, steps->list.items[i].end});
  } else {
    vec_push(&periods, (Range){INT64_MIN, INT64_MAX});
  }
  join_overlapping(&periods);
  return periods;
}

static size_t count_ending_before(const Periods *periods, int64_t time) {
  return vec_count_by(periods, last, time - 1, 0);
}

// Keeps the events that reach into the periods. One such as the frame of `main` is shortened to them.
static void copy_overlapping(Trace *copy, const Trace *trace, const Events *table, const Periods *periods) {
  for (size_t row = 0; row < table->count; row++) {
    int64_t start = table->start[row], end = events_end(table, row);
    size_t first = count_ending_before(periods, start);
    if (first == periods->count || periods->items[first].first > end)
      continue;
    size_t last = min_size(count_ending_before(periods, end), periods->count - 1);
    last -= periods->items[last].first > end;
    Events *into = trace_copy_event(copy, trace, table, row);
    into->start[into->count - 1] = start = max_i64(start, periods->items[first].first);
    into->duration[into->count - 1] = min_i64(end, periods->items[last].last) - start;
  }
}

static void copy_selected(Trace *copy, const Trace *trace, const Events *table, const bool *selected) {
  for (size_t row = 0; row < table->count; row++)
    if (is_selected(selected, row))
      trace_copy_event(copy, trace, table, row);
}

// An event with no owner, or `owners` NULL, goes by its moment.
static void copy_owned(Trace *copy, Timeline *timeline, const Events *table, const uint32_t *owners) {
  const bool *spans = timeline_selection(timeline)->spans;
  for (size_t row = 0, hint = 0; row < table->count; row++)
    if (owners && owners[row] != NONE ? is_selected(spans, owners[row])
                                      : selection_has_moment(timeline, table->start[row], &hint))
      trace_copy_event(copy, timeline->trace, table, row);
}

static void copy_syncs_of_calls(Trace *copy, const Trace *trace) {
  Pool calls = {0};
  for (size_t row = 0; row < copy->host.count; row++)
    if (copy->host.kind[row] == KIND_RUNTIME)
      pool_intern(&calls, &copy->host.id[row], sizeof(int64_t));
  for (size_t row = 0; row < trace->syncs.count; row++)
    if (pool_find(&calls, &trace->syncs.id[row], sizeof(int64_t)) != NONE)
      trace_copy_event(copy, trace, &trace->syncs, row);
  pool_free(&calls);
}

// A range that goes on into a step that is left out ends with the kept one, or it would seem to do nothing
// there. `copy` has the selected spans, in their order.
static void shorten_emptied_spans(Trace *copy, Timeline *timeline, const Periods *periods) {
  const Events *host = &timeline->trace->host;
  const bool *selected = timeline_selection(timeline)->spans;
  size_t next_left_out = SIZE_MAX;
  for (size_t row = host->count, kept = copy->host.count; selected && row-- > 0;) {
    next_left_out = selected[row] ? next_left_out : row;
    kept -= selected[row];
    if (!selected[row] || next_left_out == SIZE_MAX || host->thread[next_left_out] != host->thread[row] ||
        host->start[next_left_out] >= events_end(host, row))
      continue;
    size_t period = count_ending_before(periods, host->start[row]);
    if (period < periods->count)
      copy->host.duration[kept] =
          min_i64(host->duration[row], periods->items[period].last - host->start[row]);
  }
}

void excerpt_of_timeline(Timeline *timeline, Trace *copy) {
  const Trace *trace = timeline->trace;
  const Selection *selection = timeline_selection(timeline);
  trace_copy_metadata(copy, trace);
  copy_selected(copy, trace, &trace->host, selection->spans);
  copy_selected(copy, trace, &trace->device, selection->device_events);
  copy_owned(copy, timeline, &trace->other, NULL);
  copy_owned(copy, timeline, &trace->memory, timeline_memory_owners(timeline));
  copy_syncs_of_calls(copy, trace);
  Periods periods = selected_periods(timeline, copy);
  const Events *by_time[] = {&trace->frames,    &trace->comm_calls,  &trace->failed_allocations,
                             &trace->overheads, &trace->flow_starts, &trace->flow_ends};
  for (size_t i = 0; i < COUNT_OF(by_time); i++)
    copy_overlapping(copy, trace, by_time[i], &periods);
  shorten_emptied_spans(copy, timeline, &periods);
  vec_free(&periods);
}
