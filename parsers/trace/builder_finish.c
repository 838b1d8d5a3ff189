// The last stage of building a trace: what can be decided only once all its events are known.
#include "base/sort.h"
#include "model/event_order.h"
#include "parsers/trace/builder.h"

static const int64_t LEFT_OUT = -1; // as a duration
static const int64_t HOUR = (int64_t)3600 * 1000 * 1000 * 1000;

static bool mark_precedes(const void *context, uint32_t a, uint32_t b) {
  const Mark *marks = context;
  return marks[a].thread != marks[b].thread ? marks[a].thread < marks[b].thread
                                            : marks[a].time < marks[b].time;
}

static void end_span(const Mark *begin, int64_t duration) {
  if (begin->table)
    begin->table->duration[begin->row] = duration;
}

// An E ends the innermost open B, or a nearby one of its name if it has one.
static uint32_t take_partner(Rows *open, const Mark *marks, const Mark *end) {
  enum { NEARBY = 16 };
  size_t chosen = open->count - 1;
  for (size_t i = open->count; end->name != 0 && i-- > open->count - min_size(open->count, NEARBY);) {
    if (marks[open->items[i]].name == end->name) {
      chosen = i;
      break;
    }
  }
  uint32_t partner = open->items[chosen];
  memmove(open->items + chosen, open->items + chosen + 1, (--open->count - chosen) * sizeof *open->items);
  return partner;
}

static void pair_marks(TraceBuilder *builder) {
  const Mark *marks = builder->marks.items;
  size_t count = builder->marks.count;
  uint32_t *order = rows_in_order(count);
  sort_rows(order, count, mark_precedes, marks);
  Rows open = {0};
  for (size_t i = 0; i < count; i++) {
    const Mark *mark = &marks[order[i]];
    if (mark->is_begin) {
      vec_push(&open, order[i]);
    } else if (open.count == 0) {
      oddities_note(&builder->trace.oddities, ODD_STRAY_END, mark->place);
    } else {
      const Mark *begin = &marks[take_partner(&open, marks, mark)];
      end_span(begin, mark->time - begin->time);
    }
    if (i + 1 < count && marks[order[i + 1]].thread == mark->thread)
      continue;
    vec_each (unclosed, &open) {
      oddities_note(&builder->trace.oddities, ODD_UNCLOSED_BEGIN, marks[*unclosed].place);
      end_span(&marks[*unclosed], LEFT_OUT);
    }
    open.count = 0;
  }
  vec_free(&open);
  free(order);
  vec_free(&builder->marks);
}

// A ts of 0 is a stamp that was never set if all the others are clock readings, far from it.
static bool zero_means_unset(const TraceBuilder *builder) {
  return builder->has_zero_stamp && builder->earliest_nonzero != INT64_MAX &&
         builder->earliest_nonzero > HOUR &&
         builder->earliest_nonzero / 10 > builder->latest_nonzero - builder->earliest_nonzero;
}

static void drop_impossible(TraceBuilder *builder, Events *events, unsigned threads) {
  bool drops_zero = zero_means_unset(builder);
  if (!drops_zero && builder->trace.oddities.count[ODD_UNCLOSED_BEGIN] == 0)
    return;
  Rows kept = {0};
  for (uint32_t row = 0; row < events->count; row++) {
    if (events->duration[row] == LEFT_OUT)
      continue;
    if (drops_zero && events->start[row] == 0)
      oddities_note(&builder->trace.oddities, ODD_ZERO_STAMP, builder->first_zero_stamp);
    else
      vec_push(&kept, row);
  }
  if (kept.count < events->count)
    events_select(events, kept.items, kept.count, threads);
  vec_free(&kept);
}

// With their total under the limit, no sum of durations within one trace can overflow.
static bool measure(Trace *trace, Error *error) {
  const Events *tables[] = {&trace->host, &trace->device, &trace->other};
  int64_t start = INT64_MAX, end = INT64_MIN, total = 0;
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    const Events *events = tables[i];
    for (size_t row = 0; row < events->count; row++) {
      start = min_i64(start, events->start[row]);
      end = max_i64(end, events_end(events, row));
      total += events->duration[row];
      if (total > TIME_LIMIT)
        return fail(error, "the events' durations add up to over 70 years; dur must be in microseconds");
    }
  }
  trace->start = trace_has_work(trace) ? start : 0;
  trace->end = trace_has_work(trace) ? end : 0;
  return true;
}

bool builder_finish(TraceBuilder *builder, unsigned threads, Error *error) {
  Trace *trace = &builder->trace;
  pair_marks(builder);
  Events *tables[] = {&trace->host, &trace->device, &trace->other, &trace->frames, &trace->memory};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    drop_impossible(builder, tables[i], threads);

  trace->is_pytorch = trace->host.count + trace->device.count > 0 ||
                      builder->roles & (ROLE_BIT(ROLE_FRAME) | ROLE_BIT(ROLE_BOOKKEEPING));
  if (!trace->is_pytorch && trace->other.count > 0) {
    events_free(&trace->host);
    trace->host = trace->other;
    trace->other = (Events){0};
    memset(trace->host.kind, KIND_OP, trace->host.count);
  }
  if (builder->roles & ROLE_BIT(ROLE_FRAME))
    trace->settings |= SETTING_STACKS;
  if (trace->memory.count > 0)
    trace->settings |= SETTING_MEMORY;

  size_t thread_count = pool_count(&trace->threads);
  events_sort_for_nesting(&trace->host, thread_count, threads);
  events_sort_for_nesting(&trace->frames, thread_count, threads);
  events_sort_for_nesting(&trace->memory, thread_count, threads);
  events_sort_by_start(&trace->device, thread_count, threads);
  events_sort_by_start(&trace->other, thread_count, threads);
  return measure(trace, error);
}
