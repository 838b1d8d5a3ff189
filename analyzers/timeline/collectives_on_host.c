#include "analyzers/timeline/collectives_on_host.h"

#include "analyzers/classify/collective_names.h"
#include "analyzers/timeline/names.h"

Rows host_collectives(const Trace *trace) {
  const Events *host = &trace->host;
  bool *is_collective = names_where(trace, span_is_collective);
  Rows spans = {0};
  if (memchr(is_collective, true, pool_count(&trace->strings)))
    for (uint32_t span = 0; span < host->count; span++)
      if (is_collective[host->name[span]])
        vec_push(&spans, span);
  free(is_collective);
  sort_rows_by(spans.items, spans.count, host->start);
  return spans;
}

// `spans` are in order of start.
static WindowList union_of(const Events *host, const Rows *spans) {
  WindowList windows = {0};
  vec_each (span, spans) {
    if (windows.count > 0 && host->start[*span] <= vec_last(&windows).end)
      vec_last(&windows).end = max_i64(vec_last(&windows).end, events_end(host, *span));
    else
      vec_push(&windows, (Window){host->start[*span], events_end(host, *span)});
  }
  return windows;
}

static bool is_computing(const char *name) {
  return starts_with(name, "aten::");
}

// When the program runs an op. What runs inside a collective, such as its copies, is not the program's.
static WindowList computing_time(const Trace *trace) {
  const Events *host = &trace->host;
  bool *computes = names_where(trace, is_computing), *is_collective = names_where(trace, span_is_collective);
  int64_t *communicates_until = NEW_ARRAY(int64_t, pool_count(&trace->threads));
  for (size_t thread = 0; thread < pool_count(&trace->threads); thread++)
    communicates_until[thread] = INT64_MIN;
  Rows ops = {0};
  for (uint32_t span = 0; span < host->count; span++) {
    int64_t *until = &communicates_until[host->thread[span]];
    if (is_collective[host->name[span]])
      *until = events_end(host, span);
    else if (computes[host->name[span]] && host->start[span] >= *until)
      vec_push(&ops, span);
  }
  sort_rows_by(ops.items, ops.count, host->start);
  WindowList windows = union_of(host, &ops);
  vec_free(&ops);
  free(communicates_until);
  free(computes);
  free(is_collective);
  return windows;
}

// `next` is a place in the list, for pauses that come in order.
static void add_overlap(WindowList *waits, Window pause, const WindowList *running, size_t *next) {
  while (*next < running->count && running->items[*next].end <= pause.start)
    ++*next;
  for (size_t i = *next; i < running->count && running->items[i].start < pause.end; i++)
    vec_push(waits, (Window){max_i64(pause.start, running->items[i].start),
                             min_i64(pause.end, running->items[i].end)});
}

int64_t windows_time_within(const WindowList *list, Window window, size_t *next) {
  WindowList pieces = {0};
  add_overlap(&pieces, window, list, next);
  int64_t time = 0;
  vec_each (piece, &pieces)
    time += piece->end - piece->start;
  vec_free(&pieces);
  return time;
}

static int compare_times(const void *a, const void *b) {
  return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

// No span marks a wait. It shows as a pause between ops in which a collective ends, or just after which one
// does, since the waiting thread is woken before the collective's span is closed.
WindowList host_collective_waits(const Trace *trace) {
  enum { JUST_AFTER = 10 }; // a tenth of the pause
  WindowList waits = {0};
  Rows spans = host_collectives(trace);
  if (spans.count == 0)
    return waits;
  WindowList running = union_of(&trace->host, &spans), computing = computing_time(trace);
  int64_t *ends = NEW_ARRAY(int64_t, spans.count);
  for (size_t i = 0; i < spans.count; i++)
    ends[i] = events_end(&trace->host, spans.items[i]);
  qsort(ends, spans.count, sizeof *ends, compare_times);
  for (size_t i = 0, ending = 0, next = 0; i <= computing.count; i++) {
    Window pause = {i > 0 ? computing.items[i - 1].end : trace->start,
                    i < computing.count ? computing.items[i].start : trace->end};
    while (ending < spans.count && ends[ending] <= pause.start)
      ending++;
    if (ending < spans.count && ends[ending] - pause.end <= (pause.end - pause.start) / JUST_AFTER)
      add_overlap(&waits, pause, &running, &next);
  }
  free(ends);
  vec_free(&spans);
  vec_free(&running);
  vec_free(&computing);
  return waits;
}
