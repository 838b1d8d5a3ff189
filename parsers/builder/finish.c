#include "parsers/builder/finish.h"

#include "model/event_order.h"
#include "parsers/builder/pairs.h"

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
  Oddities *oddities = &builder->trace.oddities;
  bool drops_zero = zero_means_unset(builder);
  for (size_t row = 0; drops_zero && row < events->count; row++) {
    if (events->start[row] == 0 && events->kind[row] != ROLE_IGNORED) {
      oddities_note(oddities, ODD_ZERO_STAMP, builder->first_zero_stamp);
      events->kind[row] = ROLE_IGNORED;
    }
  }
  if (drops_zero || builder->has_left_out_rows)
    refile(builder, events);
}

// Spans of no known category are set apart in PyTorch's traces. In others they are the ops.
static void place_unknown_spans(TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  Events *unknown = &builder->unknown;
  const unsigned PYTORCH_ROLES =
      ROLE_BIT(ROLE_FRAME) | ROLE_BIT(ROLE_SYNC) | ROLE_BIT(ROLE_OVERHEAD) | ROLE_BIT(ROLE_BOOKKEEPING);
  trace->is_pytorch = trace->host.count + trace->device.count > 0 || builder->roles & PYTORCH_ROLES;
  uint8_t *implied = NEW_ARRAY(uint8_t, pool_count(&trace->threads));
  for (uint32_t thread = 0; thread < pool_count(&trace->threads); thread++)
    implied[thread] = (uint8_t)dialect_role_of_pid(trace_pid(trace, thread));
  for (size_t row = 0; row < unknown->count; row++)
    trace->is_pytorch |= (unknown->kind[row] = implied[unknown->thread[row]]) != ROLE_UNKNOWN;
  free(implied);
  for (size_t row = 0; row < unknown->count; row++)
    if (unknown->kind[row] == ROLE_UNKNOWN)
      unknown->kind[row] = trace->is_pytorch ? KIND_OTHER : KIND_OP;
  if (unknown->count > 0 && trace->host.count == 0) { // most will stay there, so nothing need be copied
    events_free(&trace->host);
    trace->host = *unknown;
    *unknown = (Events){0};
    refile(builder, &trace->host);
  }
  refile(builder, unknown);
  events_free(unknown);
}

static void sort_tables(Trace *trace, unsigned threads) {
  Events *asides[] = {&trace->frames, &trace->memory,    &trace->failed_allocations, &trace->comm_calls,
                      &trace->syncs,  &trace->overheads, &trace->flow_starts,        &trace->flow_ends};
  for (size_t i = 0; i < COUNT_OF(asides); i++)
    if (asides[i]->count > 0)
      memset(asides[i]->kind, KIND_OTHER, asides[i]->count);
  Events *nested[] = {&trace->host, &trace->frames, &trace->memory, &trace->comm_calls};
  for (size_t i = 0; i < COUNT_OF(nested); i++)
    events_sort_for_nesting(nested[i], pool_count(&trace->threads), threads);
  Events *timed[] = {&trace->device, &trace->other, &trace->failed_allocations, &trace->syncs,
                     &trace->overheads};
  for (size_t i = 0; i < COUNT_OF(timed); i++)
    events_sort_by_start(timed[i], pool_count(&trace->threads), threads);
}

// With their total under the limit, no sum of durations within one trace can overflow.
static bool measure(Trace *trace, Error *error) {
  const Events *tables[] = {&trace->host, &trace->device, &trace->other};
  int64_t start = INT64_MAX, end = INT64_MIN, total = 0;
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    const Events *events = tables[i];
    for (size_t row = 0; row < events->count; row++) {
      assert(events->duration[row] >= 0 && events->kind[row] < KIND_COUNT);
      assert(kind_is_device(events->kind[row]) == (events == &trace->device));
      assert(row == 0 || events->start[row - 1] <= events->start[row] ||
             (events == &trace->host && events->thread[row - 1] < events->thread[row]));
      start = min_i64(start, events->start[row]);
      end = max_i64(end, events_end(events, row));
      total += events->duration[row];
      if (total > TIME_LIMIT)
        return fail(error, "the events' durations add up to over 70 years; dur must be in microseconds");
    }
  }
  bool is_snapshot = !trace_has_work(trace) || trace->memory.args[ARG_HOLDER];
  for (size_t row = 0; is_snapshot && row < trace->memory.count; row++) {
    start = min_i64(start, trace->memory.start[row]);
    end = max_i64(end, trace->memory.start[row]);
  }
  trace->start = start <= end ? start : 0;
  trace->end = start <= end ? end : 0;
  return true;
}

static bool finish(TraceBuilder *builder, Error *error) {
  Trace *trace = &builder->trace;
  pair_marks(builder);
  drop_impossible(builder, &builder->unknown);
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++)
    if (&trace->tables[i] != &trace->flow_starts && &trace->tables[i] != &trace->flow_ends)
      drop_impossible(builder, &trace->tables[i]);
  place_unknown_spans(builder);
  if (builder->roles & ROLE_BIT(ROLE_FRAME))
    trace->settings |= SETTING_STACKS;
  if (trace->memory.count > 0)
    trace->settings |= SETTING_MEMORY;
  if (builder->member)
    trace->member = builder_text(builder, slice_of(builder->member));
  sort_tables(trace, builder->recipient->threads);
  return measure(trace, error);
}

bool builder_hand_over(TraceBuilder *builder, Error *error) {
  const Recipient *recipient = builder->recipient;
  bool taken = builder_check_limits(builder, error) && finish(builder, error) &&
               recipient->take_trace(recipient->context, &builder->trace, error);
  uint64_t number = builder->number;
  const char *member = builder->member, *place_unit = builder->place_unit;
  builder_free(builder);
  builder_init(builder, recipient);
  builder->number = number + 1;
  builder->member = member;
  builder->place_unit = place_unit;
  return taken;
}
