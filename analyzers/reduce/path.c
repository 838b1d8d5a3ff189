// Counts the time on the critical path by name, and by what limits it.
#include "analyzers/reduce/reducers.h"
#include "analyzers/replay/critical_path.h"

#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"

typedef struct {
  RowFinder *finder;
  const Trace *trace;
  const Nesting *nesting;
  const Launches *launches;
  bool *span_is_counted, *event_is_counted;
} Counter;

// A row's occurrence is its bound.
static inline uint32_t row_of(Counter *counter, const PathPiece *piece, uint32_t span, uint32_t step) {
  RowFinder *finder = counter->finder;
  const Events *events = piece->device_event != NONE ? &counter->trace->device : &counter->trace->host;
  uint32_t row = piece->device_event != NONE ? piece->device_event : span;
  uint32_t name = row == NONE ? (uint32_t)finder->names->count : events->name[row];
  Kind kind = row == NONE ? KIND_OTHER : events->kind[row];
  bool is_on_host = piece->device_event == NONE;
  Subject subject = {
      span,       is_on_host ? span : NONE, piece->device_event, finder->steps ? step : NONE, is_on_host,
      piece->from};
  uint32_t variant = row_finder_variant(finder, subject),
           item = (name * KIND_COUNT + kind) * BOUND_COUNT + piece->bound,
           found = row_finder_recall(finder, variant, item);
  if (found != NONE)
    return found;
  const char *label = row != NONE                  ? finder->names->label[name]
                      : piece->bound == BOUND_HOST ? IDLE_ROW
                                                   : QUEUED_ROW;
  return row_finder_add(finder, variant, item,
                        (RowKey){.name = label, .kind = kind, .occurrence = piece->bound});
}

static void count_piece(Counter *counter, const PathPiece *piece, uint32_t step) {
  uint32_t span =
      piece->device_event == NONE ? piece->span : launch_site(counter->launches, piece->device_event);
  for (int i = 0; i < MOST_ANCESTORS && span != NONE && counter->nesting->is_folded[span]; i++)
    span = counter->nesting->parent[span];
  uint32_t row = row_of(counter, piece, span, step);
  int64_t *figures = row_finder_row(counter->finder, row)->figures;
  add_recorded(&figures[FIGURE_WALL], piece->to - piece->from);
  bool *is_counted = piece->device_event != NONE ? &counter->event_is_counted[piece->device_event]
                     : span != NONE              ? &counter->span_is_counted[span]
                                                 : NULL;
  if (is_counted) {
    add_recorded(&figures[FIGURE_CALLS], *is_counted ? 0 : COUNT_UNIT);
    *is_counted = true;
  }
}

bool count_path(RowFinder *finder, Error *error) {
  (void)error;
  Timeline *timeline = finder->timeline;
  const Trace *trace = timeline->trace;
  Counter counter = {finder,
                     trace,
                     timeline_nesting(timeline),
                     timeline_launches(timeline),
                     NEW_ZEROED(bool, trace->host.count),
                     NEW_ZEROED(bool, trace->device.count)};
  row_finder_set_item_count(finder, (finder->names->count + 1) * KIND_COUNT * BOUND_COUNT);
  Path path = {0};
  for (uint32_t step = 0; step < timeline_steps(timeline)->list.count; step++) {
    if (!is_selected(timeline_selection(timeline)->steps, step))
      continue;
    find_critical_path(timeline, step, &path);
    vec_each (piece, &path)
      count_piece(&counter, piece, step);
  }
  vec_free(&path);
  free(counter.span_is_counted);
  free(counter.event_is_counted);
  return true;
}
