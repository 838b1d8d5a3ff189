#include "parsers/builder/pairs.h"

#include "base/sort.h"

static bool mark_precedes(const void *context, uint32_t a, uint32_t b) {
  const Mark *marks = context;
  return marks[a].lane != marks[b].lane ? marks[a].lane < marks[b].lane : marks[a].time < marks[b].time;
}

static void end_span(const TraceBuilder *builder, const Mark *begin, const Mark *end) {
  EventRef span = begin->event;
  if (!span.table)
    return;
  span.table->duration[span.row] = end->time - begin->time;
  uint64_t args = end->event.table ? end->event.table->present_args : 0;
  if (args)
    args &= dialect_wanted_args(span.table->kind[span.row], builder->needs);
  for (; args; args &= args - 1) {
    Arg arg = (Arg)__builtin_ctzll(args);
    int64_t value = events_arg(end->event.table, arg, end->event.row);
    if (value != BLANK)
      builder_set_arg(span, arg, value);
  }
}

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

void pair_marks(TraceBuilder *builder) {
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
      defects_note(&builder->trace.defects, DEFECT_STRAY_END, mark->place);
    } else {
      end_span(builder, &marks[take_partner(&open, marks, mark)], mark);
    }
    if (i + 1 < count && marks[order[i + 1]].lane == mark->lane)
      continue;
    vec_each (unclosed, &open) {
      builder->place = marks[*unclosed].place;
      builder_leave_unended(builder, marks[*unclosed].event);
    }
    open.count = 0;
  }
  vec_free(&open);
  free(order);
  vec_free(&builder->marks);
  events_free(&builder->ends);
}
