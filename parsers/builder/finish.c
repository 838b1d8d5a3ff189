#include "parsers/builder/finish.h"

#include "base/parallel.h"
#include "base/range.h"
#include "model/event_order.h"
#include "parsers/builder/main_device.h"
#include "parsers/builder/pairs.h"
#include "parsers/builder/placing.h"
#include "parsers/builder/ranks.h"

static const int64_t HOUR = (int64_t)3600 * 1000 * 1000 * 1000;

// Moves each row whose role has changed to the table of its new role, if there is one.
static void refile(TraceBuilder *builder, Events *events) {
  size_t kept = 0;
  for (size_t row = 0; row < events->count; row++) {
    Events *table = builder->tables[events->kind[row]];
    if (table && table != events)
      events_copy_row(table, events_add(table), events, row);
    else if (table && kept++ < row)
      events_copy_row(events, kept - 1, events, row);
  }
  events->count = kept;
}

// A ts of 0 is a stamp that was never set if all the others are clock readings, far from it.
static bool zero_means_unset(const TraceBuilder *builder) {
  return builder->has_zero_stamp && builder->earliest_nonzero != INT64_MAX &&
         builder->earliest_nonzero > HOUR &&
         builder->earliest_nonzero / 10 > builder->latest_nonzero - builder->earliest_nonzero;
}

static void drop_impossible(TraceBuilder *builder, Events *events) {
  Defects *defects = &builder->trace.defects;
  bool drops_zero = zero_means_unset(builder);
  for (size_t row = 0; drops_zero && row < events->count; row++) {
    if (events->start[row] == 0 && events->kind[row] != ROLE_IGNORED) {
      defects_note(defects, DEFECT_ZERO_STAMP, builder->first_zero_stamp);
      events->kind[row] = ROLE_IGNORED;
    }
  }
  if (drops_zero || builder->has_left_out_rows)
    refile(builder, events);
}

static void apply_dialect(TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  place_unknown_spans(builder);
  if (builder->unknown.count > 0 && trace->host.count == 0) { // most will stay there, so need no copying
    events_free(&trace->host);
    trace->host = builder->unknown;
    builder->unknown = (Events){0};
    refile(builder, &trace->host);
  }
  refile(builder, &builder->unknown);
  events_free(&builder->unknown);
  classify_device_work(builder);
  if (builder->roles & ROLE_BIT(ROLE_COMMAND))
    refile(builder, &trace->device);
}

typedef struct {
  Trace *trace;
  unsigned threads;
} Sorting;

// The host's table is most of the work, but parts of that are serial, so the others are sorted beside it.
static void sort_tables(void *context, size_t task) {
  const Sorting *sorting = context;
  Trace *trace = sorting->trace;
  size_t lanes = pool_count(&trace->threads);
  if (task == 0) {
    events_sort_for_nesting(&trace->host, lanes, sorting->threads);
    return;
  }
  Events *asides[] = {&trace->frames, &trace->memory,    &trace->failed_allocations, &trace->comm_calls,
                      &trace->syncs,  &trace->overheads, &trace->flow_starts,        &trace->flow_ends};
  for (size_t i = 0; i < COUNT_OF(asides); i++)
    if (asides[i]->count > 0)
      memset(asides[i]->kind, KIND_OTHER, asides[i]->count);
  Events *timed[] = {&trace->device, &trace->other, &trace->failed_allocations, &trace->syncs,
                     &trace->overheads};
  for (size_t i = 0; i < COUNT_OF(timed); i++)
    events_sort_by_start(timed[i], lanes, sorting->threads);
  Events *nested[] = {&trace->frames, &trace->memory, &trace->comm_calls};
  for (size_t i = 0; i < COUNT_OF(nested); i++)
    events_sort_for_nesting(nested[i], lanes, sorting->threads);
}

// A stretch of one table's rows, and what they come to.
typedef struct {
  const Events *events;
  size_t first_row, end_row;
  bool is_host, is_device;
  Range extent;
  int64_t total; // of the durations; it stops just above TIME_LIMIT
} Stretch;

static void measure_stretch(void *stretches, size_t index) {
  Stretch stretch = ((Stretch *)stretches)[index];
  const Events *events = stretch.events;
  for (size_t row = stretch.first_row; row < stretch.end_row && stretch.total <= TIME_LIMIT; row++) {
    assert(events->duration[row] >= 0 && events->kind[row] < KIND_COUNT);
    assert(kind_is_device(events->kind[row]) == stretch.is_device);
    assert(row == 0 || events->start[row - 1] <= events->start[row] ||
           (stretch.is_host && events->thread[row - 1] < events->thread[row]));
    stretch.extent.first = min_i64(stretch.extent.first, events->start[row]);
    stretch.extent.last = max_i64(stretch.extent.last, events_end(events, row));
    stretch.total += events->duration[row];
  }
  ((Stretch *)stretches)[index] = stretch;
}

// With their total under the limit, no sum of durations within one trace can overflow.
static bool measure(Trace *trace, unsigned threads, Error *error) {
  enum { STRETCH_ROWS = 1 << 16 };
  const Events *tables[] = {&trace->host, &trace->device, &trace->other};
  Vec(Stretch) stretches = {0};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (size_t row = 0; row < tables[i]->count; row += STRETCH_ROWS)
      vec_push(&stretches, (Stretch){tables[i], row, min_size(row + STRETCH_ROWS, tables[i]->count),
                                     tables[i] == &trace->host, tables[i] == &trace->device,
                                     .extent = {INT64_MAX, INT64_MIN}});
  parallel_for(threads, stretches.count, measure_stretch, stretches.items);
  int64_t start = INT64_MAX, end = INT64_MIN, total = 0;
  vec_each (stretch, &stretches) {
    start = min_i64(start, stretch->extent.first);
    end = max_i64(end, stretch->extent.last);
    add_to(&total, stretch->total);
  }
  vec_free(&stretches);
  if (total > TIME_LIMIT)
    return fail(error, "the events' durations add up to over 70 years; dur must be in microseconds");
  bool is_snapshot = !trace_has_work(trace) || trace->memory.args[ARG_HOLDER];
  for (size_t row = 0; is_snapshot && row < trace->memory.count; row++) {
    start = min_i64(start, trace->memory.start[row]);
    end = max_i64(end, trace->memory.start[row]);
  }
  trace->start = start <= end ? start : 0;
  trace->end = start <= end ? end : 0;
  return true;
}

static void settle_roles(TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  pair_marks(builder);
  drop_impossible(builder, &builder->unknown);
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++)
    if (&trace->tables[i] != &trace->flow_starts && &trace->tables[i] != &trace->flow_ends)
      drop_impossible(builder, &trace->tables[i]);
  apply_dialect(builder);
  if (builder->roles & ROLE_BIT(ROLE_FRAME))
    trace->settings |= SETTING_STACKS;
  if (trace->memory.count > 0)
    trace->settings |= SETTING_MEMORY;
  if (builder->member)
    trace->member = builder_text(builder, slice_of(builder->member));
}

static bool give(TraceBuilder *builder, Error *error) {
  const Recipient *recipient = builder->recipient;
  Trace *trace = &builder->trace;
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++) {
    events_drop_args(&trace->tables[i], ARG_BIT(ARG_RANK));
    events_trim(&trace->tables[i]);
  }
  size_copies(builder);
  choose_main_device(trace);
  unsigned threads = threads_for_rows(recipient->threads, trace->host.count + trace->device.count);
  parallel_for(threads, 2, sort_tables, &(Sorting){trace, recipient->threads});
  return measure(trace, threads, error) && recipient->take_trace(recipient->context, trace, error);
}

static void swap_events(Trace *a, Trace *b) {
  Trace held = *a;
  memcpy(a->tables, b->tables, sizeof a->tables);
  a->threads = b->threads;
  memcpy(b->tables, held.tables, sizeof b->tables);
  b->threads = held.threads;
}

// Each rank's events stand in for the whole's in turn, so that all share its names and metadata.
static bool give_each_rank(TraceBuilder *builder, Error *error) {
  Trace *trace = &builder->trace;
  RankSplit split;
  bool taken = rank_split_start(&split, trace, error);
  trace->is_merged = split.ranks.count > 1;
  if (split.ranks.count == 1 && trace->rank == BLANK)
    trace->rank = split.ranks.items[0];
  taken = taken && (trace->is_merged || give(builder, error));
  for (size_t i = 0; taken && trace->is_merged && i < split.ranks.count; i++) {
    Trace part = {0};
    trace->rank = split.ranks.items[i];
    rank_split_take(&split, builder, trace->rank, &part);
    swap_events(trace, &part);
    taken = give(builder, error);
    swap_events(trace, &part);
    trace_free(&part);
    trace->defects = (Defects){0}; // they count once
  }
  rank_split_free(&split);
  return taken;
}

bool builder_hand_over(TraceBuilder *builder, Error *error) {
  const Recipient *recipient = builder->recipient;
  bool taken = builder_check_limits(builder, error);
  if (taken && !builder->has_no_trace) {
    settle_roles(builder);
    taken = give_each_rank(builder, error);
  }
  uint64_t number = builder->number;
  const char *member = builder->member, *place_unit = builder->place_unit;
  builder_free(builder);
  builder_init(builder, recipient);
  builder->number = number + 1;
  builder->member = member;
  builder->place_unit = place_unit;
  return taken;
}
