#include "analyzers/compare/python_time.h"

#include "analyzers/compare/join.h"
#include "model/report.h"

Grouping python_time_grouping(void) {
  Grouping grouping = view_of_frames(BY_FUNCTION, false).grouping;
  grouping.is_optional = true;
  return grouping;
}

typedef struct {
  Pool names;
  Vec(double) changes;
} Functions;

static void add_change(Functions *functions, const char *name, double change) {
  uint32_t id = pool_intern_text(&functions->names, name);
  vec_extend(&functions->changes, (size_t)id + 1, 0);
  functions->changes.items[id] += change;
}

// Each function's wall time, less that of the ops and kernels that it started.
static Functions changes_outside_ops(Matchup sides) {
  Functions functions = {0};
  View of_frames = view_of_frames(BY_FUNCTION, false), of_events = view_by_name();
  dimensions_add(&of_events.by, BY_FUNCTION);
  if (!view_find(&of_frames, sides.before->summary) || !view_find(&of_events, sides.before->summary) ||
      !view_find(&of_frames, sides.after->summary) || !view_find(&of_events, sides.after->summary))
    return functions;
  Join frames, events;
  join_sides(&frames, &of_frames, sides.before, sides.after);
  join_sides(&events, &of_events, sides.before, sides.after);
  vec_each (pair, &frames.pairs)
    add_change(&functions, pair->key.name, pair_change(pair, METRIC_WALL));
  vec_each (pair, &events.pairs)
    if (pair->key.values[BY_FUNCTION] && pair->key.kind != KIND_ANNOTATION && pair->key.kind != KIND_OTHER)
      add_change(&functions, pair->key.values[BY_FUNCTION], -pair_change(pair, METRIC_WALL));
  join_free(&frames);
  join_free(&events);
  return functions;
}

void describe_python_time(Matchup sides, double change, Buffer *out) {
  static const double LEAST_SHARE = 0.5;
  Functions functions = changes_outside_ops(sides);
  uint32_t best = NONE;
  double best_share = LEAST_SHARE;
  for (uint32_t id = 0; id < functions.changes.count; id++) {
    if (*pool_text(&functions.names, id) != '(' && functions.changes.items[id] / change >= best_share) {
      best = id;
      best_share = functions.changes.items[id] / change;
    }
  }
  if (best != NONE) {
    buffer_add(out, " Outside ops, the time is Python's: ");
    add_brief_name(out, pool_text(&functions.names, best));
    buffer_add(out, " takes ");
    add_duration(out, fabs(best_share * change));
    buffer_add(out, change > 0 ? " longer." : " less.");
  }
  pool_free(&functions.names);
  vec_free(&functions.changes);
}
