#include "analyzers/timeline/steps/cores.h"

#include "base/median.h"

Core core_of(LandmarkRange range) {
  Core core = {range.begin->start, range.begin->end, false, false};
  for (const Landmark *landmark = range.begin; landmark < range.end; landmark++) {
    core.start = min_i64(core.start, landmark->start);
    core.end = max_i64(core.end, landmark->end);
    core.ends_step |= landmark->role == ROLE_UPDATE;
  }
  return core;
}

// The first step takes what precedes it, and the last what follows it, unless that is so much more than comes
// between steps that it must be the program's set-up or its end. They then take the usual share.
static void widen_ends(Step *first, Step *last, const Events *host, const Cores *cores, bool may_lead) {
  Numbers gaps = {0}, lengths = {0};
  vec_each (core, cores) {
    vec_push(&lengths, core->end - core->start);
    if (core > cores->items)
      vec_push(&gaps, max_i64(core->start - core[-1].end, 0));
  }
  int64_t gap = or_zero(lower_median(&gaps)), most = 2 * gap + lower_median(&lengths) / 10;
  int64_t earliest = first->start, latest = last->end;
  for (size_t row = 0; row < host->count; row++) { // a span around several steps belongs to none
    earliest = events_end(host, row) <= first->end ? min_i64(earliest, host->start[row]) : earliest;
    latest = host->start[row] >= last->start ? max_i64(latest, events_end(host, row)) : latest;
  }
  bool leads = cores->items[0].ends_step, trails = !vec_last(cores).ends_step;
  if (leads || may_lead)
    first->start =
        cores->count == 1 || first->start - earliest <= most ? earliest : first->start - (leads ? gap : 0);
  if (trails)
    last->end = cores->count == 1 || latest - last->end <= most ? latest : last->end + gap;
  vec_free(&gaps);
  vec_free(&lengths);
}

void steps_from_cores(Steps *steps, const Events *host, const Cores *cores, bool may_lead) {
  vec_each (core, cores) {
    Step step = step_between(core->start, core->end);
    step.is_partial = core->is_partial;
    if (core > cores->items) {
      Step *previous = &vec_last(&steps->list);
      step.start = previous->end = core[-1].ends_step ? previous->end : max_i64(core->start, previous->start);
      step.end = max_i64(step.end, step.start);
    }
    vec_push(&steps->list, step);
  }
  if (cores->count > 0)
    widen_ends(steps->list.items, &vec_last(&steps->list), host, cores, may_lead);
}

// Knuth, Morris and Pratt: border[i] is the longest proper prefix of the first i values that also ends them.
size_t shortest_period(const uint64_t *values, size_t count) {
  size_t *border = NEW_ZEROED(size_t, count + 1);
  for (size_t i = 1, length = 0; i < count; i++) {
    while (length > 0 && values[i] != values[length])
      length = border[length];
    length += values[i] == values[length];
    border[i + 1] = length;
  }
  size_t period = count - border[count];
  free(border);
  return period;
}
