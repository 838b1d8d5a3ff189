#include "analyzers/stack_totals.h"

#include "analyzers/timeline/backward.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/wall.h"
#include "model/limits.h"
#include "model/timings.h"

void stack_totals_init(StackTotals *totals) {
  *totals = (StackTotals){0};
  stack_tree_init(&totals->tree);
}

void stack_totals_free(StackTotals *totals) {
  stack_tree_free(&totals->tree);
  vec_free(&totals->figures);
}

void stack_totals_needs(StackCounting counting, TraceNeeds *needs) {
  stacks_needs(counting.mode, needs);
  needs->memory |= counting.memory;
  needs->args |= counting.memory ? ARG_BIT(ARG_BYTES) : 0;
}

typedef struct {
  StackTotals *totals;
  Timeline *timeline;
  const Stacks *stacks;
  const Selection *selection;
  uint32_t *node_in_totals; // for each node of the trace's own tree
  uint32_t unattributed, idle;
  size_t hint;
} Counter;

static inline StackFigures *figures_at(const Counter *counter, uint32_t node_in_totals) {
  StackFigures *figures = &counter->totals->figures.items[node_in_totals];
  figures->is_used = true;
  return figures;
}

static inline StackFigures *figures_of(const Counter *counter, uint32_t node) {
  return figures_at(counter, counter->node_in_totals[node]);
}

static bool map_nodes(Counter *counter, size_t depth, Error *error) {
  const StackTree *from = &counter->stacks->tree;
  StackTree *to = &counter->totals->tree;
  for (uint32_t node = 1; node < from->nodes.count; node++) {
    StackNode frame = from->nodes.items[node];
    uint32_t parent = counter->node_in_totals[frame.parent];
    if (depth && frame.depth > depth)
      counter->node_in_totals[node] = parent;
    else if (frame.depth > LIMIT_STACK_DEPTH)
      return fail(error, "a stack is deeper than the limit of %d frames; cut it with --depth",
                  LIMIT_STACK_DEPTH);
    else
      counter->node_in_totals[node] =
          stack_tree_child(to, parent, pool_intern_text(&to->names, stack_tree_frame(from, node)));
  }
  counter->unattributed = stack_tree_parse(to, UNATTRIBUTED);
  counter->idle = stack_tree_parse(to, IDLE_ROW);
  vec_extend(&counter->totals->figures, to->nodes.count, (StackFigures){0});
  return true;
}

static void spread(Counter *counter, uint32_t span, int64_t from, int64_t to, Amount amount) {
  Stretch stretch = {span, from, to, counter->hint};
  uint32_t node;
  int64_t duration;
  while (stacks_take_part(counter->timeline, counter->stacks, &stretch, &node, &duration))
    add_to(&figures_of(counter, node)->self[amount], duration);
  counter->hint = stretch.hint;
}

// An annotation's self time is the gaps between its children, each of which may be in other Python frames.
static void count_annotation_gaps(Counter *counter, const bool *is_spread) {
  const Events *host = &counter->timeline->trace->host;
  const uint32_t *parent = timeline_nesting(counter->timeline)->parent;
  typedef struct {
    uint32_t span;
    int64_t covered;
  } Open;
  Vec(Open) open = {0};
  for (uint32_t span = 0; span <= host->count; span++) {
    uint32_t outer = span < host->count ? parent[span] : NONE;
    for (; open.count > 0 && (outer == NONE || vec_last(&open).span > outer); open.count--)
      spread(counter, vec_last(&open).span, vec_last(&open).covered, events_end(host, vec_last(&open).span),
             AMOUNT_CPU);
    if (open.count > 0 && vec_last(&open).span == outer) {
      spread(counter, outer, vec_last(&open).covered, host->start[span], AMOUNT_CPU);
      vec_last(&open).covered = events_end(host, span);
    }
    if (span < host->count && is_spread[span])
      vec_push(&open, (Open){span, host->start[span]});
  }
  vec_free(&open);
}

static inline bool is_own_frame(const Counter *counter, uint32_t node) {
  return counter->totals->tree.nodes.items[counter->node_in_totals[node]].depth ==
         counter->stacks->tree.nodes.items[node].depth;
}

static void count_host(Counter *counter) {
  const Events *host = &counter->timeline->trace->host;
  const int64_t *self = timeline_nesting(counter->timeline)->self;
  const uint32_t *backward_op = timeline_backward(counter->timeline)->op_around;
  bool has_changes = counter->stacks->changes.count > 0, *is_spread = NEW_ZEROED(bool, host->count);
  for (size_t span = 0; span < host->count; span++) {
    if (!is_selected(counter->selection->spans, span))
      continue;
    if (has_changes && host->kind[span] == KIND_ANNOTATION && backward_op[span] == NONE) {
      is_spread[span] = true;
      continue;
    }
    uint32_t node = counter->stacks->node[span];
    StackFigures *figures = figures_of(counter, node);
    figures->calls += counter->stacks->is_call[span] && is_own_frame(counter, node);
    add_to(&figures->self[AMOUNT_CPU], self[span]);
    if (backward_op[span] != NONE)
      add_to(&figures->self[AMOUNT_BACKWARD_CPU], self[span]);
  }
  if (has_changes)
    count_annotation_gaps(counter, is_spread);
  free(is_spread);
}

static void count_frame_calls(const Counter *counter) {
  const Steps *steps = timeline_host_steps(counter->timeline);
  size_t hint = 0;
  vec_each (call, &counter->stacks->calls)
    if (is_own_frame(counter, call->node) &&
        (!counter->selection->steps ||
         is_selected(counter->selection->steps,
                     steps_at(steps, counter->timeline->trace->frames.start[call->row], &hint))))
      counter->totals->figures.items[counter->node_in_totals[call->node]].calls++;
}

static void count_device(const Counter *counter) {
  const Events *device = &counter->timeline->trace->device;
  const uint32_t *launches = timeline_launches(counter->timeline)->launch;
  const uint32_t *backward_op = timeline_backward(counter->timeline)->op_around;
  for (size_t event = 0; event < device->count; event++) {
    if (!is_selected(counter->selection->device_events, event))
      continue;
    uint32_t launch = launches[event];
    StackFigures *figures = launch == NONE ? figures_at(counter, counter->unattributed)
                                           : figures_of(counter, counter->stacks->node[launch]);
    add_to(&figures->self[AMOUNT_DEVICE], device->duration[event]);
    if (launch != NONE && backward_op[launch] != NONE)
      add_to(&figures->self[AMOUNT_BACKWARD_DEVICE], device->duration[event]);
  }
}

static void count_memory(const Counter *counter) {
  const Events *memory = &counter->timeline->trace->memory;
  const uint32_t *owners = timeline_memory_owners(counter->timeline);
  for (size_t event = 0, hint = 0; event < memory->count; event++) {
    uint32_t owner = owners[event];
    if (owner == NONE ? selection_has_moment(counter->timeline, memory->start[event], &hint)
                      : is_selected(counter->selection->spans, owner))
      add_to(&figures_of(counter, owner == NONE ? EMPTY_STACK : counter->stacks->node[owner])
                  ->self[AMOUNT_ALLOCATED],
             or_zero(events_arg(memory, ARG_BYTES, event)));
  }
}

static void charge_wall(void *context, const WallCharge *charge) {
  Counter *counter = context;
  if (charge->span == NONE)
    add_to(&figures_at(counter, charge->device_event == NONE ? counter->idle : counter->unattributed)
                ->self[AMOUNT_WALL],
           charge->to - charge->from);
  else
    spread(counter, charge->span, charge->from, charge->to, AMOUNT_WALL);
}

bool stack_totals_add(StackTotals *totals, Timeline *timeline, StackCounting counting, Error *error) {
  timeline_launches(timeline);
  if (!timeline_require_frames(timeline, counting.mode, error))
    return false;
  Counter counter = {.totals = totals,
                     .timeline = timeline,
                     .stacks = timeline_stacks(timeline, counting.mode),
                     .selection = timeline_selection(timeline)};
  counter.node_in_totals = NEW_ZEROED(uint32_t, counter.stacks->tree.nodes.count);
  bool fits = map_nodes(&counter, counting.depth, error);
  if (fits) {
    count_host(&counter);
    count_frame_calls(&counter);
    count_device(&counter);
    if (counting.memory)
      count_memory(&counter);
    if (counting.wall)
      timeline_walk_wall(timeline, charge_wall, &counter);
    totals->has_device |= timeline->trace->device.count > 0;
    totals->has_memory |= timeline->trace->memory.count > 0;
  }
  free(counter.node_in_totals);
  return fits;
}

void stack_totals_finish(StackTotals *totals) {
  for (size_t node = totals->figures.count; node-- > 0;) {
    StackFigures *figures = &totals->figures.items[node],
                 *parent = &totals->figures.items[totals->tree.nodes.items[node].parent];
    bool has_parent = totals->tree.nodes.items[node].depth > 1;
    parent->is_used |= has_parent && figures->is_used;
    for (Amount amount = 0; amount < AMOUNT_COUNT; amount++) {
      add_to(&figures->total[amount], figures->self[amount]);
      if (has_parent)
        add_to(&parent->total[amount], figures->total[amount]);
    }
  }
}
