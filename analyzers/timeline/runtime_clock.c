// No op begins or ends in the middle of a runtime call. On a wrong clock many do, and a few hundred calls
// rule out nearly every shift.
#include "analyzers/timeline/runtime_clock.h"

#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "base/median.h"
#include "model/event_order.h"

enum {
  LEAST_WITNESSES = 8,
  MOST_WITNESSES = 512,
  MOST_SHIFTS = 2048,
  MARGIN = 1000000, // by which a launch may lie outside all ops and annotations
};

// Apart from each other, and in order.
typedef Vec(Range) Shifts;

static bool many_cross_ops(Timeline *timeline) {
  enum { ONE_IN = 50 };
  const Events *host = &timeline->trace->host;
  size_t count = 0;
  vec_each (crossing, &timeline_nesting(timeline)->crossings) {
    Kind first = host->kind[crossing->span], second = host->kind[crossing->by];
    count += (first == KIND_OP && second == KIND_RUNTIME) ||
             (first == KIND_RUNTIME && second == KIND_OP &&
              host->start[crossing->by] - host->start[crossing->span] > NESTING_SLACK);
  }
  return count >= LEAST_WITNESSES && count * ONE_IN >= timeline_launches(timeline)->kernel_launches.count;
}

static Range extent_of_own_spans(const Events *host) {
  Range extent = NO_EXTENT;
  for (size_t row = 0; row < host->count; row++)
    if (host->kind[row] != KIND_RUNTIME)
      extent = extent_with(extent, host, row);
  return extent;
}

// A program may launch work long after its last op, but then it has few ops, and no steps that end before.
static bool should_launch_in_spans(Timeline *timeline) {
  const Events *host = &timeline->trace->host;
  size_t ops = 0, launches = timeline_launches(timeline)->kernel_launches.count;
  for (size_t row = 0; row < host->count; row++) {
    if (host->kind[row] == KIND_ANNOTATION &&
        profiler_step_number(trace_text(timeline->trace, host->name[row])) != BLANK)
      return true;
    ops += host->kind[row] == KIND_OP;
  }
  return launches >= LEAST_WITNESSES && ops >= launches;
}

static bool most_lie_apart(Timeline *timeline) {
  const Events *host = &timeline->trace->host;
  const Rows *launches = &timeline_launches(timeline)->kernel_launches;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  size_t in_no_span = 0, apart = 0;
  vec_each (call, launches)
    in_no_span += parent[*call] == NONE || host->kind[parent[*call]] == KIND_RUNTIME;
  Range own = 2 * in_no_span > launches->count ? extent_of_own_spans(host) : NO_EXTENT;
  if (own.first > own.last)
    return false;
  vec_each (call, launches)
    apart += !range_holds((Range){own.first - MARGIN, own.last + MARGIN}, host->start[*call]);
  return 2 * apart > launches->count && should_launch_in_spans(timeline);
}

// The starts and ends of the ops of a row's thread, in order.
static Numbers edges_of_ops(const Events *host, uint32_t row) {
  Numbers edges = {0};
  size_t first = events_started_by(host, host->thread[row], INT64_MIN, row);
  for (size_t op = first, end = events_end_of_thread(host, row); op < end; op++) {
    if (host->kind[op] == KIND_OP) {
      vec_push(&edges, host->start[op]);
      vec_push(&edges, events_end(host, op));
    }
  }
  sort_numbers(&edges);
  return edges;
}

// Takes out the shifts that would put an edge inside `call`.
static void rule_out(Shifts *shifts, const Numbers *edges, Range call) {
  Shifts kept = {0};
  size_t edge = 0;
  vec_each (shift, shifts) {
    int64_t from = shift->first;
    edge = count_times_by(edges->items, sizeof(int64_t), edges->count, call.first + from, edge);
    for (; edge < edges->count && edges->items[edge] - call.last < shift->last; edge++) {
      if (edges->items[edge] - call.last >= from)
        vec_push(&kept, (Range){from, edges->items[edge] - call.last});
      from = edges->items[edge] - call.first;
    }
    if (from <= shift->last)
      vec_push(&kept, (Range){from, shift->last});
  }
  vec_free(shifts);
  *shifts = kept;
}

// Runtime calls from all over the trace, in the order of their rows.
static Rows pick_witnesses(const Events *host) {
  Rows calls = {0};
  for (uint32_t row = 0; row < host->count; row++)
    if (host->kind[row] == KIND_RUNTIME && host->duration[row] > 2 * (int64_t)NESTING_SLACK)
      vec_push(&calls, row);
  size_t kept = 0;
  for (size_t i = 0; i < calls.count; i += calls.count / MOST_WITNESSES + 1)
    calls.items[kept++] = calls.items[i];
  calls.count = kept;
  return calls;
}

static Shifts shifts_that_fit(Timeline *timeline, const Rows *witnesses) {
  const Events *host = &timeline->trace->host;
  Range own = extent_of_own_spans(host), launches = NO_EXTENT;
  vec_each (call, &timeline_launches(timeline)->kernel_launches)
    launches = extent_with(launches, host, *call);
  Shifts shifts = {0};
  Range possible = {own.first - MARGIN - launches.first, own.last + MARGIN - launches.last};
  if (possible.first <= possible.last)
    vec_push(&shifts, possible);
  Numbers edges = {0};
  vec_each (call, witnesses) {
    if (call == witnesses->items || host->thread[*call] != host->thread[call[-1]]) {
      vec_free(&edges);
      edges = edges_of_ops(host, *call);
    }
    rule_out(&shifts, &edges,
             (Range){host->start[*call] + NESTING_SLACK, events_end(host, *call) - NESTING_SLACK});
  }
  vec_free(&edges);
  return shifts;
}

static size_t count_ops_with_calls(Timeline *timeline, const Rows *witnesses, int64_t shift) {
  const Events *host = &timeline->trace->host;
  size_t count = 0;
  uint32_t last = NONE;
  vec_each (call, witnesses) {
    uint32_t op = timeline_span_at(timeline, host->thread[*call],
                                   host->start[*call] + host->duration[*call] / 2 + shift);
    while (op != NONE && host->kind[op] != KIND_OP)
      op = timeline_nesting(timeline)->parent[op];
    count += op != NONE && op != last;
    last = op;
  }
  return count;
}

// A false shift fits by putting the calls where little happens, while the true one spreads them over many
// ops. Returns BLANK if none stands out.
static int64_t find_shift(Timeline *timeline) {
  Rows witnesses = pick_witnesses(&timeline->trace->host);
  Shifts shifts = shifts_that_fit(timeline, &witnesses);
  int64_t best = BLANK;
  size_t most = 0, second = 0;
  for (size_t i = 0; i < shifts.count && shifts.count <= MOST_SHIFTS; i++) {
    int64_t shift = shifts.items[i].first + (shifts.items[i].last - shifts.items[i].first) / 2;
    size_t ops = count_ops_with_calls(timeline, &witnesses, shift);
    second = max_size(second, min_size(ops, most));
    best = ops > most ? shift : best;
    most = max_size(most, ops);
  }
  vec_free(&witnesses);
  vec_free(&shifts);
  return most >= LEAST_WITNESSES && 2 * most > 3 * second ? best : BLANK;
}

static void move_runtime(Trace *trace, int64_t shift, unsigned threads) {
  for (size_t row = 0; row < trace->host.count; row++)
    if (trace->host.kind[row] == KIND_RUNTIME)
      events_move(&trace->host, row, shift);
  Events *stamped_alike[] = {&trace->device, &trace->syncs, &trace->overheads};
  for (size_t i = 0; i < COUNT_OF(stamped_alike); i++)
    for (size_t row = 0; row < stamped_alike[i]->count; row++)
      events_move(stamped_alike[i], row, shift);
  events_sort_for_nesting(&trace->host, pool_count(&trace->threads), threads);
  trace_measure_again(trace);
}

RuntimeClock timeline_correct_runtime_clock(Timeline *timeline) {
  if (!timeline->trace->is_pytorch || timeline_launches(timeline)->kernel_launches.count == 0)
    return (RuntimeClock){0};
  bool lie_apart = most_lie_apart(timeline);
  if (!lie_apart && !many_cross_ops(timeline))
    return (RuntimeClock){0};
  int64_t shift = find_shift(timeline);
  if (shift == BLANK)
    return (RuntimeClock){.stays_off = true, .stays_far_off = lie_apart};
  move_runtime(timeline->trace, shift, timeline->threads);
  return (RuntimeClock){.shift = shift};
}
