// Counts time by stack: the figures of stacks, and of diff by stack. A frame that was entered, but holds no
// selected event, has calls and nothing else.
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/wall_sums.h"
#include "model/limits.h"

typedef struct {
  RowFinder *finder;
  Timeline *timeline;
  const Stacks *stacks;
  const Selection *selection;
  size_t depth;
  uint32_t unattributed, idle; // items after the tree's nodes
  Rows path;
  size_t hint;
  uint32_t last_forward; // the span outside backward work that was last charged wall time, or NONE
} Counter;

static const char *item_name(const Counter *counter, uint32_t item) {
  return item == counter->unattributed ? UNATTRIBUTED
         : item == counter->idle       ? IDLE_ROW
                                       : stack_tree_frame(&counter->stacks->tree, item);
}

static StackNode item_node(const Counter *counter, uint32_t item) {
  return item < counter->unattributed ? counter->stacks->tree.nodes.items[item]
                                      : (StackNode){EMPTY_STACK, 0, 1};
}

// Adds the frames above it too. One that is too deep counts for its ancestor.
static uint32_t add_frame(Counter *counter, uint32_t variant, uint32_t item) {
  uint32_t row = NONE;
  do {
    vec_push(&counter->path, item);
    item = item_node(counter, item).parent;
  } while (item != EMPTY_STACK && (row = row_finder_recall(counter->finder, variant, item)) == NONE);
  while (counter->path.count > 0) {
    item = counter->path.items[--counter->path.count];
    RowKey key = item_node(counter, item).depth > counter->depth
                     ? breakdown_key(counter->finder->breakdown, row)
                     : (RowKey){item_name(counter, item), KIND_COUNT, .parent = row + 1};
    row = row_finder_add(counter->finder, variant, item, key);
  }
  return row;
}

ALWAYS_INLINE uint32_t row_of(Counter *counter, uint32_t item, Subject subject) {
  uint32_t variant = row_finder_variant(counter->finder, subject),
           row = row_finder_recall(counter->finder, variant, item);
  return row != NONE ? row : add_frame(counter, variant, item);
}

ALWAYS_INLINE int64_t *figures_of(Counter *counter, uint32_t item, Subject subject) {
  return row_finder_row(counter->finder, row_of(counter, item, subject))->figures;
}

static inline bool has_own_row(const Counter *counter, uint32_t node) {
  return counter->stacks->tree.nodes.items[node].depth <= counter->depth;
}

static void spread(Counter *counter, Subject subject, int64_t from, int64_t to, Figure figure) {
  Stretch stretch = {subject.span, from, to, counter->hint};
  uint32_t node;
  int64_t duration;
  while (stacks_take_part(counter->timeline, counter->stacks, &stretch, &node, &duration))
    add_recorded(&figures_of(counter, node, subject)[figure], duration);
  counter->hint = stretch.hint;
}

// An annotation's self time is the gaps between its children, each of which may be in other Python frames.
static void spread_self_time(void *context, uint32_t span, int64_t from, int64_t to) {
  Counter *counter = context;
  if (stacks_span_is_spread(counter->stacks, &counter->timeline->trace->host, span) &&
      is_selected(counter->selection->spans, span))
    spread(counter, subject_of_span(counter->finder, span), from, to, FIGURE_SELF_CPU);
}

// Within one trace these cannot overflow, so adding to them takes no checks.
typedef struct {
  int64_t spans, calls, self, backward;
} HostSum;

static void count_host(Counter *counter) {
  const Events *host = &counter->timeline->trace->host;
  const Stacks *stacks = counter->stacks;
  const int64_t *self = timeline_nesting(counter->timeline)->self;
  const uint32_t *backward_op = stacks->backward->op_around;
  const bool *selected = counter->selection->spans;
  Vec(HostSum) sums = {0};
  for (uint32_t span = 0; span < host->count; span++) {
    if (!is_selected(selected, span) || stacks_span_is_spread(stacks, host, span))
      continue;
    uint32_t node = stacks->node[span], row = row_of(counter, node, subject_of_span(counter->finder, span));
    vec_extend(&sums, (size_t)row + 1, (HostSum){0});
    HostSum *sum = &sums.items[row];
    *sum = (HostSum){sum->spans + 1, sum->calls + (stacks->is_call[span] & has_own_row(counter, node)),
                     sum->self + self[span], sum->backward + (backward_op[span] != NONE) * self[span]};
  }
  for (uint32_t row = 0; row < sums.count; row++) {
    int64_t *figures = row_finder_row(counter->finder, row)->figures;
    HostSum sum = sums.items[row];
    add_recorded(&figures[FIGURE_CALLS], sum.calls > 0 ? sum.calls * COUNT_UNIT : BLANK);
    add_recorded(&figures[FIGURE_SELF_CPU], sum.spans > 0 ? sum.self : BLANK);
    add_recorded(&figures[FIGURE_BACKWARD_CPU], sum.spans > 0 ? sum.backward : BLANK);
  }
  vec_free(&sums);
  if (counter->stacks->changes.count > 0)
    timeline_walk_self_time(counter->timeline, spread_self_time, counter);
}

static void count_frame_calls(Counter *counter) {
  const Steps *steps = timeline_steps(counter->timeline);
  const bool *selected = counter->selection->steps;
  size_t hint = 0;
  vec_each (call, &counter->stacks->calls) {
    if (has_own_row(counter, call->node) &&
        (!selected || is_selected(selected, steps_at(steps, call->start, &hint))))
      add_recorded(&figures_of(counter, call->node, subject_at(counter->finder, call->start))[FIGURE_CALLS],
                   COUNT_UNIT);
  }
}

static void count_device(Counter *counter) {
  const Events *device = &counter->timeline->trace->device;
  const Launches *launches = timeline_launches(counter->timeline);
  for (uint32_t event = 0; event < device->count; event++) {
    if (!is_selected(counter->selection->device_events, event))
      continue;
    uint32_t launch = launch_site(launches, event);
    int64_t *figures =
        figures_of(counter, launch == NONE ? counter->unattributed : counter->stacks->node[launch],
                   subject_of_work(counter->finder, event, launch));
    add_recorded(&figures[FIGURE_SELF_DEVICE], device->duration[event]);
    if (launch != NONE && counter->stacks->backward->op_around[launch] != NONE)
      add_recorded(&figures[FIGURE_BACKWARD_DEVICE], device->duration[event]);
  }
}

static void count_memory(Counter *counter) {
  const Events *memory = &counter->timeline->trace->memory;
  const uint32_t *owners = timeline_memory_owners(counter->timeline);
  for (size_t event = 0, hint = 0; event < memory->count; event++) {
    uint32_t owner = owners[event];
    if (owner == NONE ? !selection_has_moment(counter->timeline, memory->start[event], &hint)
                      : !is_selected(counter->selection->spans, owner))
      continue;
    int64_t *figures =
        owner == NONE
            ? figures_of(counter, EMPTY_STACK, subject_at(counter->finder, memory->start[event]))
            : figures_of(counter, counter->stacks->node[owner], subject_of_span(counter->finder, owner));
    add_recorded(&figures[memory_is_on_device(memory, event) ? FIGURE_SELF_DEVICE_MEM : FIGURE_SELF_CPU_MEM],
                 or_zero(events_arg(memory, ARG_BYTES, event)));
  }
}

// While no span is open, the thread that ran the last one is still in some Python frame.
static void charge_python(Counter *counter, const WallCharge *charge) {
  Stretch stretch = {counter->last_forward, charge->from, charge->to, counter->hint};
  uint32_t node;
  int64_t duration;
  while (stacks_take_idle_part(counter->timeline, counter->stacks, &stretch, &node, &duration))
    add_recorded(&figures_of(counter, node == EMPTY_STACK ? counter->idle : node,
                             subject_of_charge(charge))[FIGURE_WALL],
                 duration);
  counter->hint = stretch.hint;
}

ALWAYS_INLINE void charge_wall(void *context, const WallCharge *charge) {
  Counter *counter = context;
  Subject subject = subject_of_charge(charge);
  if (charge->span != NONE && counter->stacks->changes.count > 0 &&
      counter->stacks->backward->op_around[charge->span] == NONE)
    counter->last_forward = charge->span;
  if (charge->span != NONE &&
      !stacks_span_is_spread(counter->stacks, &counter->timeline->trace->host, charge->span))
    add_recorded(&figures_of(counter, counter->stacks->node[charge->span], subject)[FIGURE_WALL],
                 charge->to - charge->from);
  else if (charge->span != NONE)
    spread(counter, subject, charge->from, charge->to, FIGURE_WALL);
  else if (charge->device_event == NONE && counter->last_forward != NONE &&
           counter->stacks->changes.count > 0)
    charge_python(counter, charge);
  else
    add_recorded(&figures_of(counter, charge->device_event == NONE ? counter->idle : counter->unattributed,
                             subject)[FIGURE_WALL],
                 charge->to - charge->from);
}

static unsigned recorded_figures(const Trace *trace, unsigned details) {
  unsigned figures = FIGURE_BIT(FIGURE_SELF_CPU) | FIGURE_BIT(FIGURE_BACKWARD_CPU);
  if (trace->device.count > 0)
    figures |= FIGURE_BIT(FIGURE_SELF_DEVICE) | FIGURE_BIT(FIGURE_BACKWARD_DEVICE);
  if (details & WITH_MEMORY && trace->memory.count > 0)
    figures |= FIGURE_BIT(FIGURE_SELF_CPU_MEM);
  return figures | (details & WITH_WALL ? FIGURE_BIT(FIGURE_WALL) : 0);
}

// A row comes after its parent, so one pass from the end adds every total up.
static void count_totals(Breakdown *breakdown, unsigned recorded) {
  static const Figure SELF[] = {FIGURE_SELF_CPU, FIGURE_SELF_DEVICE, FIGURE_WALL};
  for (size_t i = breakdown->rows.count; i-- > 0;) {
    Row *row = &breakdown->rows.items[i];
    bool holds_events = false;
    for (Figure figure = FIGURE_CALLS + 1; figure < FIGURE_COUNT; figure++)
      holds_events |= row->figures[figure] != BLANK;
    if (!holds_events)
      continue;
    row_mark_recorded(row, recorded);
    for (size_t j = 0; j < COUNT_OF(SELF); j++)
      add_recorded(&row->figures[STACK_TOTALS[j]], row->figures[SELF[j]]);
    uint32_t parent = breakdown_key(breakdown, i).parent;
    for (size_t j = 0; j < STACK_TOTAL_COUNT && parent; j++)
      add_recorded(&breakdown->rows.items[parent - 1].figures[STACK_TOTALS[j]],
                   row->figures[STACK_TOTALS[j]]);
  }
}

static bool check_depth(const StackTree *tree, size_t depth, Error *error) {
  vec_each (node, &tree->nodes)
    if (min_size(node->depth, depth) > LIMIT_STACK_DEPTH)
      return fail(error, "a stack is deeper than the limit of %d frames; cut it with --depth",
                  LIMIT_STACK_DEPTH);
  return true;
}

bool count_frames(RowFinder *finder, Error *error) {
  Timeline *timeline = finder->timeline;
  Breakdown *breakdown = finder->breakdown;
  const Grouping *grouping = &breakdown->grouping;
  Dimension nesting = grouping->nesting != DIMENSION_COUNT ? grouping->nesting
                      : timeline->trace->is_pytorch        ? BY_ANNOTATION
                                                           : BY_OP;
  if (!timeline_require_frames(timeline, nesting, error)) {
    breakdown->lacking_sources = 1;
    return grouping->is_optional;
  }
  Counter counter = {.finder = finder,
                     .timeline = timeline,
                     .stacks = timeline_stacks(timeline, nesting),
                     .selection = timeline_selection(timeline),
                     .depth = grouping->depth ? grouping->depth : DEFAULT_STACK_DEPTH};
  if (!check_depth(&counter.stacks->tree, counter.depth, error))
    return false;
  counter.unattributed = (uint32_t)counter.stacks->tree.nodes.count;
  counter.idle = counter.unattributed + 1;
  row_finder_set_item_count(finder, counter.idle + 1);
  count_host(&counter);
  count_frame_calls(&counter);
  count_device(&counter);
  if (grouping->details & WITH_MEMORY)
    count_memory(&counter);
  counter.last_forward = NONE;
  // Time outside any span goes to the Python frames of the thread before, which takes the charges in order.
  if (grouping->details & WITH_WALL && counter.stacks->changes.count > 0)
    timeline_walk_wall(timeline, charge_wall, &counter);
  else if (grouping->details & WITH_WALL)
    timeline_visit_wall_sums(timeline, charge_wall, &counter);
  count_totals(breakdown, recorded_figures(timeline->trace, grouping->details));
  vec_free(&counter.path);
  return true;
}
