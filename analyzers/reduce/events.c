// Counts spans and device work by name: the figures of timings, diff and gate.
#include "analyzers/reduce/awaited_backward.h"
#include "analyzers/reduce/quiet.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/costs.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/wall_sums.h"
#include "base/parallel.h"

// An amount that a span holds itself, and its ancestors in their totals.
typedef struct {
  uint32_t span;
  int64_t amount;
} Charge;

typedef Vec(Charge) Charges;

// Within one trace these cannot overflow.
typedef struct {
  int64_t calls, self, total;
} HostSum;

typedef struct {
  RowFinder *finder;
  const Trace *trace;
  unsigned details;
  const Selection *selection;
  const Launches *launches;
  const Nesting *nesting;
  uint32_t *row_of_span; // NONE for a span that is not selected
  HostSum *host_sums;    // by row
  Charges charges;       // those that are in no total yet
  QuietCounter *quiet;   // or NULL
  bool is_by_phase, has_device_memory;
} Counter;

static inline int64_t *figures_of(const Counter *counter, uint32_t row) {
  return row_finder_row(counter->finder, row)->figures;
}

static inline uint32_t span_row(Counter *counter, Subject subject) {
  const Events *host = &counter->trace->host;
  return row_finder_find(counter->finder, host->kind[subject.span], host->name[subject.span], subject);
}

static inline uint32_t work_row(Counter *counter, Subject subject) {
  const Events *device = &counter->trace->device;
  return row_finder_find(counter->finder, device->kind[subject.device_event],
                         device->name[subject.device_event], subject);
}

static inline void count_call(Counter *counter, uint32_t position, Figure total, int64_t duration) {
  Row *row = row_finder_row(counter->finder, position);
  add_recorded(&row->figures[FIGURE_CALLS], COUNT_UNIT);
  add_recorded(&row->figures[total], duration);
  if (counter->details & WITH_DURATIONS)
    vec_push(&row->durations, duration);
}

static void find_host_rows(Counter *counter) {
  RowFinder *finder = counter->finder;
  const Events *host = &counter->trace->host;
  const uint32_t count = (uint32_t)host->count, *name = host->name;
  const uint8_t *kind = host->kind;
  const bool *is_folded = counter->nesting->is_folded, *selected = counter->selection->spans;
  const bool goes_by_name = !finder->varies && !selected;
  uint32_t *rows = counter->row_of_span;
  for (uint32_t span = 0; span < count; span++) {
    uint32_t row = goes_by_name ? row_finder_recall(finder, 0, name[span] * KIND_COUNT + kind[span]) : NONE;
    if (is_folded[span])
      row = rows[counter->nesting->parent[span]];
    else if (row == NONE && is_selected(selected, span))
      row = span_row(counter, subject_of_span(finder, span));
    rows[span] = row;
  }
  for (uint32_t span = 0; span < count && counter->details & WITH_DURATIONS; span++)
    if (rows[span] != NONE && !is_folded[span])
      vec_push(&row_finder_row(finder, rows[span])->durations, host->duration[span]);
}

// It leaves the breakdown alone, so that the rest can be counted meanwhile.
static void sum_host(const Counter *counter) {
  const int64_t *self = counter->nesting->self, *duration = counter->trace->host.duration;
  const bool *is_folded = counter->nesting->is_folded;
  const uint32_t *rows = counter->row_of_span;
  HostSum *sums = counter->host_sums;
  for (size_t span = 0, count = counter->trace->host.count; span < count; span++) {
    if (rows[span] == NONE)
      continue;
    HostSum *sum = &sums[rows[span]];
    int64_t calls = !is_folded[span];
    *sum = (HostSum){sum->calls + calls, sum->self + self[span], sum->total + calls * duration[span]};
  }
}

static void add_host_sums(Counter *counter, size_t row_count) {
  int64_t total = 0;
  for (uint32_t row = 0; row < row_count; row++) {
    HostSum sum = counter->host_sums[row];
    if (sum.calls == 0)
      continue;
    add_recorded(&figures_of(counter, row)[FIGURE_CALLS], sum.calls * COUNT_UNIT);
    add_recorded(&figures_of(counter, row)[FIGURE_SELF_CPU], sum.self);
    add_recorded(&figures_of(counter, row)[FIGURE_CPU_TOTAL], sum.total);
    total += sum.self;
  }
  counter->finder->breakdown->totals.self_cpu = total;
}

// Nothing says how spans of an unknown category nest, so they have no self time.
static void count_other(Counter *counter) {
  RowFinder *finder = counter->finder;
  const Events *other = &counter->trace->other;
  for (size_t span = 0, hint = 0; span < other->count; span++)
    if (selection_has_moment(finder->timeline, other->start[span], &hint))
      count_call(
          counter,
          row_finder_find(finder, KIND_OTHER, other->name[span], subject_at(finder, other->start[span])),
          FIGURE_CPU_TOTAL, other->duration[span]);
}

static inline void charge_span(Counter *counter, uint32_t span, Figure self, int64_t amount) {
  Charges *charges = &counter->charges;
  if (charges->count > 0 && vec_last(charges).span == span)
    add_to(&vec_last(charges).amount, amount);
  else
    vec_push(charges, (Charge){span, amount});
  if (counter->row_of_span[span] != NONE)
    add_recorded(&figures_of(counter, counter->row_of_span[span])[self], amount);
}

static inline bool is_of_earlier_span(const void *charges, uint32_t a, uint32_t b) {
  return ((const Charge *)charges)[a].span < ((const Charge *)charges)[b].span;
}

// `waiting` is in order of span. A parent is nearly always at its end or belongs there.
static inline void pass_on(Charges *waiting, Charge charge) {
  size_t place = waiting->count;
  while (place > 0 && waiting->items[place - 1].span > charge.span)
    place--;
  if (place > 0 && waiting->items[place - 1].span == charge.span) {
    add_to(&waiting->items[place - 1].amount, charge.amount);
    return;
  }
  vec_push(waiting, charge);
  for (size_t i = waiting->count - 1; i > place; i--)
    waiting->items[i] = waiting->items[i - 1];
  waiting->items[place] = charge;
}

typedef struct {
  const Charge *charges;
  const uint32_t *order;
  uint32_t span;
} ChargeSearch;

static inline bool is_charged_before(const void *context, size_t position) {
  const ChargeSearch *search = context;
  return search->charges[search->order[position]].span < search->span;
}

// A step holds all that happens during it, even under a range that outlasts it, as Lightning's do.
static void complete_crossed_steps(Counter *counter, Figure total, const uint32_t *order) {
  const Events *host = &counter->trace->host;
  const Charges *charges = &counter->charges;
  size_t next = 0;
  vec_each (crossing, &counter->nesting->crossings) {
    uint32_t step = crossing->span, row = counter->row_of_span[step];
    if (row == NONE || profiler_step_number(trace_text(counter->trace, host->name[step])) == BLANK)
      continue;
    next = search_near(next, charges->count, is_charged_before,
                       &(ChargeSearch){charges->items, order, crossing->by});
    for (; next < charges->count; next++) {
      Charge charge = charges->items[order[next]];
      if (host->thread[charge.span] != host->thread[step] ||
          host->start[charge.span] >= events_end(host, step))
        break;
      if (events_end(host, charge.span) <= events_end(host, step) + NESTING_SLACK)
        add_recorded(&figures_of(counter, row)[total], charge.amount);
    }
  }
}

// Runs the charges up the parents, from the last span to the first, and visits no span that holds none.
static void count_totals(Counter *counter, Figure total) {
  const Charge *charges = counter->charges.items;
  size_t left = counter->charges.count;
  uint32_t *order = rows_in_order(left);
  sort_rows(order, left, is_of_earlier_span, charges);
  if (left > 0)
    complete_crossed_steps(counter, total, order);
  Charges waiting = {0};
  while (left > 0 || waiting.count > 0) {
    while (left > 0 && (waiting.count == 0 || charges[order[left - 1]].span >= vec_last(&waiting).span))
      pass_on(&waiting, charges[order[--left]]);
    Charge charge = waiting.items[--waiting.count];
    if (counter->row_of_span[charge.span] != NONE && !counter->nesting->is_folded[charge.span])
      add_recorded(&figures_of(counter, counter->row_of_span[charge.span])[total], charge.amount);
    if (counter->nesting->parent[charge.span] != NONE)
      pass_on(&waiting, (Charge){counter->nesting->parent[charge.span], charge.amount});
  }
  counter->charges.count = 0;
  vec_free(&waiting);
  free(order);
}

static void count_device(Counter *counter) {
  RowFinder *finder = counter->finder;
  const Events *device = &counter->trace->device;
  for (uint32_t event = 0; event < device->count; event++) {
    if (!is_selected(counter->selection->device_events, event))
      continue;
    Subject subject = subject_of_work(finder, event, launch_site(counter->launches, event));
    uint32_t owner = counter->launches->owner[event];
    int64_t duration = device->duration[event];
    count_call(counter, work_row(counter, subject), FIGURE_DEVICE_TOTAL, duration);
    add_to(&finder->breakdown->totals.device, duration);
    // An annotation around several steps is outside the selection, though its launches are in it.
    if (owner != NONE && counter->row_of_span[owner] == NONE)
      owner = subject.span;
    if (owner != NONE) {
      charge_span(counter, owner, FIGURE_SELF_DEVICE, duration);
    } else {
      subject.device_event = NONE;
      uint32_t row = row_finder_find_special(finder, UNATTRIBUTED_NAME, subject);
      count_call(counter, row, FIGURE_DEVICE_TOTAL, duration);
      add_recorded(&figures_of(counter, row)[FIGURE_SELF_DEVICE], duration);
    }
  }
  count_totals(counter, FIGURE_DEVICE_TOTAL);
}

static void count_memory(Counter *counter, bool on_device) {
  RowFinder *finder = counter->finder;
  const Events *memory = &counter->trace->memory;
  const uint32_t *owners = timeline_memory_owners(finder->timeline);
  Figure self = on_device ? FIGURE_SELF_DEVICE_MEM : FIGURE_SELF_CPU_MEM,
         total = on_device ? FIGURE_DEVICE_MEM : FIGURE_CPU_MEM;
  for (size_t event = 0, hint = 0; event < memory->count; event++) {
    if (memory_is_on_device(memory, event) != on_device)
      continue;
    counter->has_device_memory |= on_device;
    int64_t bytes = or_zero(events_arg(memory, ARG_BYTES, event));
    if (owners[event] != NONE) {
      charge_span(counter, owners[event], self, bytes);
    } else if (selection_has_moment(finder->timeline, memory->start[event], &hint)) {
      uint32_t row =
          row_finder_find_special(finder, LOOSE_MEMORY_NAME, subject_at(finder, memory->start[event]));
      int64_t *figures = figures_of(counter, row);
      add_recorded(&figures[FIGURE_CALLS], COUNT_UNIT);
      add_recorded(&figures[self], bytes);
      add_recorded(&figures[total], bytes);
    }
  }
  count_totals(counter, total);
}

ALWAYS_INLINE uint32_t wall_row(Counter *counter, const WallCharge *charge) {
  RowFinder *finder = counter->finder;
  Subject subject = subject_of_charge(charge);
  uint32_t span = charge->span;
  if (charge->device_event != NONE) {
    span = counter->launches->owner[charge->device_event];
    if (span == NONE || counter->trace->host.kind[span] != KIND_OP || counter->details & WITH_WALL_TO_KERNELS)
      return work_row(counter, subject);
  }
  if (span == NONE)
    return row_finder_find_special(finder, IDLE_NAME, subject);
  if (counter->row_of_span[span] != NONE && !counter->is_by_phase &&
      (!finder->steps || row_finder_step_at(finder, counter->trace->host.start[span]) == charge->step))
    return counter->row_of_span[span];
  subject.span = subject.op = counter->nesting->is_folded[span] ? counter->nesting->parent[span] : span;
  subject.device_event = NONE;
  return span_row(counter, subject);
}

ALWAYS_INLINE void charge_wall(void *context, const WallCharge *charge) {
  Counter *counter = context;
  uint32_t row = wall_row(counter, charge);
  add_recorded(&figures_of(counter, row)[FIGURE_WALL], charge->to - charge->from);
  if (counter->quiet)
    quiet_counter_add(counter->quiet, charge, row);
}

static void count_wall(Counter *counter) {
  Timeline *timeline = counter->finder->timeline;
  if (!(counter->details & WITH_QUIET)) {
    timeline_visit_wall_sums(timeline, charge_wall, counter);
    return;
  }
  counter->quiet = quiet_counter_new(timeline, counter->row_of_span);
  timeline_walk_wall(timeline, charge_wall, counter);
  quiet_counter_finish(counter->quiet, counter->finder->breakdown);
}

// Each call counts, as in PyTorch, unless it only carries out a known op around it.
static void count_flops(Counter *counter) {
  const SpanCosts *costs = timeline_costs(counter->finder->timeline);
  for (uint32_t span = 0; span < counter->trace->host.count; span++) {
    uint32_t covering = costs->covered_by[span];
    if (costs->call[span] != NONE && counter->row_of_span[span] != NONE &&
        !counter->nesting->is_folded[span] && (covering == NONE || covering == span))
      add_known(&row_finder_row(counter->finder, counter->row_of_span[span])->flops,
                costs->calls.items[costs->call[span]].cost.flops);
  }
}

// What the trace recorded is 0, not blank, in the rows that had none of it.
static void mark_recorded(const Counter *counter) {
  const Trace *trace = counter->trace;
  Breakdown *breakdown = counter->finder->breakdown;
  bool has_memory = counter->details & WITH_MEMORY && trace->memory.count > 0;
  unsigned on_all = FIGURE_BIT(FIGURE_CALLS) | (counter->details & WITH_WALL ? FIGURE_BIT(FIGURE_WALL) : 0);
  unsigned on_host = FIGURE_BIT(FIGURE_SELF_CPU) | FIGURE_BIT(FIGURE_CPU_TOTAL);
  if (trace->device.count > 0)
    on_host |= FIGURE_BIT(FIGURE_SELF_DEVICE) | FIGURE_BIT(FIGURE_DEVICE_TOTAL);
  if (has_memory)
    on_host |= FIGURE_BIT(FIGURE_SELF_CPU_MEM) | FIGURE_BIT(FIGURE_CPU_MEM);
  if (has_memory && (trace->device.count > 0 || counter->has_device_memory))
    on_host |= FIGURE_BIT(FIGURE_SELF_DEVICE_MEM) | FIGURE_BIT(FIGURE_DEVICE_MEM);
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    Kind kind = breakdown_key(breakdown, i).kind;
    row_mark_recorded(&breakdown->rows.items[i],
                      kind == KIND_OTHER
                          ? on_all & FIGURE_BIT(FIGURE_WALL)
                          : on_all | (kind_is_device(kind) ? FIGURE_BIT(FIGURE_DEVICE_TOTAL) : on_host));
  }
}

static void count_host_or_rest(void *counter, size_t task) {
  if (task == 1) {
    sum_host(counter);
    return;
  }
  count_other(counter);
  count_device(counter);
  for (int on_device = 0; on_device <= 1 && ((Counter *)counter)->details & WITH_MEMORY; on_device++)
    count_memory(counter, on_device);
}

bool count_events(RowFinder *finder, Error *error) {
  (void)error;
  Timeline *timeline = finder->timeline;
  Counter counter = {
      .finder = finder, .trace = timeline->trace, .details = finder->breakdown->grouping.details};
  counter.is_by_phase = breakdown_is_by(finder->breakdown, BY_PHASE);
  counter.launches = timeline_launches(timeline);
  counter.nesting = timeline_nesting(timeline);
  counter.selection = timeline_selection(timeline);
  counter.row_of_span = NEW_ARRAY(uint32_t, counter.trace->host.count);
  find_host_rows(&counter);
  size_t host_rows = finder->breakdown->rows.count;
  counter.host_sums = NEW_ZEROED(HostSum, host_rows);
  parallel_for(threads_for_rows(timeline->threads, counter.trace->host.count), 2, count_host_or_rest,
               &counter);
  add_host_sums(&counter, host_rows);
  free(counter.host_sums);
  vec_free(&counter.charges);
  if (counter.details & WITH_WALL)
    count_wall(&counter);
  if (counter.details & WITH_FLOPS)
    count_flops(&counter);
  if (counter.details & WITH_AWAITED_BACKWARD)
    add_awaited_backward(timeline, counter.row_of_span, finder->breakdown);
  mark_recorded(&counter);
  free(counter.row_of_span);
  return true;
}
