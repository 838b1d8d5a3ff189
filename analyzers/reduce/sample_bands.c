#include "analyzers/reduce/sample_bands.h"

#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/phases.h"
#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"

enum { MODULE_LEVELS = 5 };

typedef struct {
  Layout *layout;
  const Stacks *stacks;
  uint8_t lane;
  Phase phase;
  int64_t end;
  size_t open_count;
  struct {
    uint32_t node, span;
  } open[MODULE_LEVELS];
} ModuleBand;

static ModuleBand begin_modules(Timeline *timeline, Layout *layout) {
  return (ModuleBand){layout, timeline_stacks(timeline, BY_MODULE),
                      layout_add_lane(layout, LANE_OF_PHASES, "Modules"), .end = INT64_MIN};
}

// Fills `path` with the outermost modules around a host span, and returns how many there are.
static size_t find_modules(const Stacks *stacks, uint32_t span, uint32_t path[MODULE_LEVELS]) {
  const StackNode *nodes = stacks->tree.nodes.items;
  uint32_t innermost = span == NONE ? EMPTY_STACK : stacks->node[span];
  for (uint32_t node = innermost; node != EMPTY_STACK; node = nodes[node].parent)
    if (nodes[node].depth <= MODULE_LEVELS)
      path[nodes[node].depth - 1] = node;
  bool is_module = innermost != EMPTY_STACK && *stack_tree_frame(&stacks->tree, path[0]) != '(';
  return is_module ? min_size(nodes[innermost].depth, MODULE_LEVELS) : 0;
}

// Work comes in order of time. A module lasts from its first work until other work comes.
static void add_work(ModuleBand *band, uint32_t span, Phase phase, int64_t from, int64_t to) {
  uint32_t path[MODULE_LEVELS] = {0};
  size_t depth = find_modules(band->stacks, span, path), level = 0;
  bool is_between_modules = depth == 0 && phase == PHASE_BACKWARD; // such as a gradient's accumulation
  if (to <= band->end || is_between_modules)
    return;
  for (; phase == band->phase && level < min_size(depth, band->open_count) &&
         band->open[level].node == path[level];
       level++)
    band->layout->spans.items[band->open[level].span].end = to;
  for (; level < depth; level++) {
    band->open[level].node = path[level];
    band->open[level].span = layout_add_span(
        band->layout,
        (LaneSpan){max_i64(from, band->end), to, .name = stack_tree_frame(&band->stacks->tree, path[level]),
                   .category = PHASE_NAMES[phase], .parent = level ? band->open[level - 1].span : NONE,
                   .launch = NONE, .lane = band->lane, .level = (uint8_t)level});
  }
  band->open_count = depth;
  band->phase = phase;
  band->end = to;
}

static void add_host_modules(Timeline *timeline, const Step *step, Layout *layout) {
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  ModuleBand band = begin_modules(timeline, layout);
  Rows ops = {0};
  for (uint32_t row = 0; row < host->count && band.stacks->has_frames; row++)
    if (host->start[row] >= step->start && host->start[row] < step->end && host->kind[row] == KIND_OP &&
        (parent[row] == NONE || host->kind[parent[row]] != KIND_OP))
      vec_push(&ops, row);
  sort_rows_by(ops.items, ops.count, host->start);
  size_t hint = 0;
  vec_each (op, &ops)
    add_work(&band, *op, phase_of_span(timeline_phases(timeline), *op, &hint), host->start[*op],
             events_end(host, *op));
  vec_free(&ops);
}

static bool has_phases(Timeline *timeline) {
  return timeline_phases(timeline)->changes.count > 1;
}

void add_host_bands(Timeline *timeline, uint32_t position, Layout *layout) {
  const Phases *phases = timeline_phases(timeline);
  const Step *step = &timeline_steps(timeline)->list.items[position];
  uint8_t lane = layout_add_lane(layout, LANE_OF_PHASES, "Host's phase");
  uint32_t last = NONE;
  size_t hint = 0;
  for (int64_t now = step->start, until; now < step->end && has_phases(timeline); now = until) {
    until = min_i64(phases_next_change(phases, now, &hint), step->end);
    layout_add_stretch(
        layout, &last,
        (LaneSpan){now, until, .name = PHASE_NAMES[phases_at(phases, now, &hint)], .lane = lane}, 0);
  }
  if (timeline->trace->device.count == 0)
    add_host_modules(timeline, step, layout);
}

void add_device_bands(Timeline *timeline, uint32_t step, Layout *layout) {
  const uint32_t *step_of_work = timeline_windows(timeline)->step_of_work;
  const Launches *launches = timeline_launches(timeline);
  uint8_t lane = layout_add_lane(layout, LANE_OF_PHASES, "GPU's phase");
  ModuleBand modules = begin_modules(timeline, layout);
  uint32_t last = NONE;
  size_t hint = 0;
  vec_each (busy, &timeline_activity(timeline)->busy) {
    if (step_of_work[busy->event] != step)
      continue;
    uint32_t launch = launch_site(launches, busy->event);
    Phase phase = phase_of_span(timeline_phases(timeline), launch, &hint);
    if (has_phases(timeline))
      layout_add_stretch(layout, &last,
                         (LaneSpan){busy->from, busy->to, .name = PHASE_NAMES[phase], .lane = lane},
                         INT64_MAX);
    add_work(&modules, launch, phase, busy->from, busy->to);
  }
}
