#include "analyzers/timeline/steps.h"

#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/names.h"

static int compare_spans(const void *a, const void *b) {
  const Step *x = a, *y = b;
  return x->start != y->start ? compare_i64(x->start, y->start)
         : x->end != y->end   ? compare_i64(y->end, x->end)
                              : compare_i64(x->number, y->number);
}

// From sorted spans: drops those that hold another step's, and joins those of one number.
static void reduce_spans(Steps *steps) {
  Step *spans = steps->list.items, *first_kept = spans + steps->list.count, *end = first_kept;
  for (const Step *span = end; span-- > spans;) {
    bool joins = first_kept < end && span->number != BLANK && span->number == first_kept->number;
    const Step *other = first_kept + joins;
    if (other < end && other->start < span->end && other->end <= span->end)
      continue;
    if (joins)
      *first_kept =
          (Step){.number = span->number, .start = span->start, .end = max_i64(span->end, first_kept->end)};
    else
      *--first_kept = *span;
  }
  steps->list.count = (size_t)(end - first_kept);
  memmove(spans, first_kept, steps->list.count * sizeof *spans);
}

const Steps *timeline_steps(Timeline *timeline) {
  const Steps *made = timeline_claim(timeline, &timeline->steps);
  if (made)
    return made;
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  const Names *names = timeline_names(timeline);
  Steps *steps = TIMELINE_NEW(timeline, Steps, 1);
  vec_reserve(&steps->list, 1);
  for (size_t row = 0; row < host->count && names->has_steps; row++)
    if (names->is_step[host->name[row]])
      vec_push(&steps->list, (Step){.number = profiler_step_number(trace_text(trace, host->name[row])),
                                    .start = host->start[row],
                                    .end = events_end(host, row)});
  steps->are_marked = steps->list.count > 0;
  if (steps->are_marked) {
    qsort(steps->list.items, steps->list.count, sizeof(Step), compare_spans);
    reduce_spans(steps);
    for (size_t i = 0; i < steps->list.count; i++)
      if (steps->list.items[i].number == BLANK)
        steps->list.items[i].number = (int64_t)i + 1;
  } else {
    vec_push(&steps->list, (Step){.number = BLANK, .start = trace->start, .end = trace->end});
  }
  steps->rule = !steps->are_marked                     ? STEPS_WHOLE_TRACE
                : timeline->options->step_pattern.text ? STEPS_NAMED
                                                       : STEPS_MARKED;
  vec_each (step, &steps->list) {
    step->batch_size = step->tokens = BLANK;
    step->first_op = NONE;
  }
  timeline_own(timeline, steps->list.items);
  return timeline_publish(timeline, &timeline->steps, steps);
}

typedef struct {
  const Step *steps;
  int64_t time;
} Moment;

static inline bool has_started(const void *context, size_t step) {
  const Moment *moment = context;
  return moment->steps[step].start <= moment->time;
}

uint32_t steps_at(const Steps *steps, int64_t time, size_t *hint) {
  if (!steps->are_marked || !steps->list.items)
    return 0;
  *hint = search_near(*hint, steps->list.count, has_started, &(Moment){steps->list.items, time});
  return *hint > 0 && time < steps->list.items[*hint - 1].end ? (uint32_t)*hint - 1 : NONE;
}

void steps_suggest_names(Timeline *timeline, Buffer *out) {
  enum { SUGGESTIONS = 3 };
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  size_t name_count = pool_count(&trace->strings), suggested = 0;
  int64_t *calls = NEW_ZEROED(int64_t, name_count), *time = NEW_ZEROED(int64_t, name_count);
  for (size_t row = 0; row < host->count; row++) {
    if (host->kind[row] == KIND_ANNOTATION || !trace->is_pytorch) {
      calls[host->name[row]]++;
      time[host->name[row]] += host->duration[row];
    }
  }
  for (; suggested < SUGGESTIONS; suggested++) {
    uint32_t longest = 0;
    for (uint32_t name = 1; name < name_count; name++)
      if (calls[name] > 1 && (longest == 0 || time[name] > time[longest]))
        longest = name;
    if (longest == 0)
      break;
    buffer_printf(out, "%s'%.80s' (%jd times)", suggested ? ", " : "try --step-name with one of ",
                  trace_text(trace, longest), (intmax_t)calls[longest]);
    calls[longest] = 0;
  }
  if (suggested == 0)
    buffer_add(out, "call prof.step() under a schedule, or name an annotation with --step-name");
  free(calls);
  free(time);
}
