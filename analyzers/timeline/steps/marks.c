#include "analyzers/timeline/steps/marks.h"

#include "analyzers/timeline/names.h"
#include "analyzers/timeline/steps/cores.h"
#include "base/median.h"

static int compare_spans(const void *a, const void *b) {
  const Step *x = a, *y = b;
  return x->start != y->start ? compare_i64(x->start, y->start)
         : x->end != y->end   ? compare_i64(y->end, x->end)
                              : compare_i64(x->number, y->number);
}

// Adds the matching spans, in order of time.
static void add_matches(Timeline *timeline, const Events *spans, Steps *steps) {
  const bool *is_step = timeline_names(timeline)->is_step;
  for (size_t row = 0; row < spans->count; row++) {
    if (is_step[spans->name[row]]) {
      vec_push(&steps->list, step_between(spans->start[row], events_end(spans, row)));
      vec_last(&steps->list).number = profiler_step_number(trace_text(timeline->trace, spans->name[row]));
    }
  }
  qsort(steps->list.items, steps->list.count, sizeof(Step), compare_spans);
}

// Drops the spans that hold another step's, and joins those of one number.
static void keep_innermost(Steps *steps) {
  Step *spans = steps->list.items, *first_kept = spans + steps->list.count, *end = first_kept;
  for (const Step *span = end; span-- > spans;) {
    bool joins = first_kept < end && span->number != BLANK && span->number == first_kept->number;
    const Step *other = first_kept + joins;
    if (other < end && other->start < span->end && other->end <= span->end)
      continue;
    if (joins) {
      first_kept->start = span->start;
      first_kept->end = max_i64(span->end, first_kept->end);
    } else {
      *--first_kept = *span;
    }
  }
  steps->list.count = (size_t)(end - first_kept);
  memmove(spans, first_kept, steps->list.count * sizeof *spans);
}

void find_marked_steps(Timeline *timeline, Steps *steps) {
  if (timeline_names(timeline)->has_steps) {
    add_matches(timeline, &timeline->trace->host, steps);
    keep_innermost(steps);
  }
}

static bool matches_only_updates(Timeline *timeline) {
  const Landmarks *landmarks = timeline_landmarks(timeline);
  const Events *host = &timeline->trace->host;
  const bool *is_step = timeline_names(timeline)->is_step;
  for (size_t row = 0; row < host->count; row++)
    if (is_step[host->name[row]] && landmarks->op_of_name[host->name[row]].role != ROLE_UPDATE)
      return false;
  return true;
}

void find_named_steps(Timeline *timeline, Steps *steps) {
  find_marked_steps(timeline, steps);
  if (steps->list.count > 0 && steps->list.items[0].number != BLANK)
    return;
  bool are_updates = steps->list.count > 0 && matches_only_updates(timeline);
  if (steps->list.count == 0)
    add_matches(timeline, &timeline->trace->frames, steps);
  Cores cores = {0};
  vec_each (match, &steps->list) // a function such as forward calls others of its name
    if (cores.count == 0 || match->end > vec_last(&cores).end)
      vec_push(&cores, (Core){match->start, match->end, are_updates, false});
  steps->list.count = 0;
  steps_from_cores(steps, &timeline->trace->host, &cores, false);
  vec_free(&cores);
}

// Sampling and scheduling come between a server's spans, and are part of the step. A long gap is a wait for
// requests, and is not.
void find_server_steps(const Landmarks *landmarks, Steps *steps) {
  enum { LONGEST_GAP = 100000000, MOST_USUAL_GAPS = 3 };
  Numbers gaps = {0};
  vec_each (landmark, &landmarks->list) {
    if (landmark->role != ROLE_SERVER_STEP)
      continue;
    if (steps->list.count > 0)
      vec_push(&gaps, max_i64(landmark->start - vec_last(&steps->list).end, 0));
    vec_push(&steps->list, step_between(landmark->start, landmark->end));
  }
  int64_t usual = min_i64(or_zero(lower_median(&gaps)), LONGEST_GAP);
  for (size_t i = 1; i < steps->list.count; i++) {
    Step *step = &steps->list.items[i - 1];
    int64_t gap = step[1].start - step->end;
    step->end += gap <= min_i64(MOST_USUAL_GAPS * usual, LONGEST_GAP) ? gap : usual < LONGEST_GAP ? usual : 0;
  }
  vec_free(&gaps);
}
