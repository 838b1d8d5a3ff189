#include "analyzers/timeline/selection.h"

#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"

void selection_needs(const TimelineOptions *options, TraceNeeds *needs) {
  if (options->within)
    stacks_needs(STACK_MODULE, needs);
}

// "Linear" stands for every Linear_N, and "ProfilerStep" for "ProfilerStep*".
static bool names_frame(const char *wanted, const char *frame, StackMode mode) {
  for (; *wanted; wanted++, frame++)
    if (*frame != (*wanted == ';' ? ',' : *wanted))
      return false;
  if (mode == STACK_MODULE && frame[0] == '_' && frame[1])
    return frame[1 + strspn(frame + 1, "0123456789")] == '\0';
  return frame[*frame == '*'] == '\0';
}

static void select_within(Timeline *timeline, StackMode mode, Selection *selection) {
  const Stacks *stacks = timeline_stacks(timeline, mode);
  const StackTree *tree = &stacks->tree;
  bool *is_inside = NEW_ZEROED(bool, tree->nodes.count);
  for (uint32_t node = 1; node < tree->nodes.count; node++) {
    is_inside[node] = is_inside[tree->nodes.items[node].parent] ||
                      names_frame(timeline->options->within, stack_tree_frame(tree, node), mode);
    selection->found_within |= is_inside[node];
  }
  for (size_t row = 0; row < timeline->trace->host.count; row++)
    selection->within[row] |= is_inside[stacks->node[row]];
  free(is_inside);
}

static void select_steps(Timeline *timeline, Selection *selection) {
  const TimelineOptions *options = timeline->options;
  const Steps *steps = timeline_steps(timeline);
  selection->steps = TIMELINE_NEW(timeline, bool, steps->list.count);
  selection->step_count = 0;
  for (size_t i = 0; i < steps->list.count; i++) {
    int64_t number = steps->list.items[i].number;
    selection->steps[i] =
        !options->has_step_range || (number >= options->first_step && number <= options->last_step);
    selection->step_count += selection->steps[i];
  }
  selection->leaves_out_warm_up = options->steady_steps_only && selection->steps[0] &&
                                  selection->step_count > 1 && steps->list.items[0].waits_for_warm_up;
  if (selection->leaves_out_warm_up) {
    selection->steps[0] = false;
    selection->step_count--;
  }
}

static void select_events(Timeline *timeline, Selection *selection) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const Steps *steps = timeline_steps(timeline);
  const uint32_t *launch = timeline_launches(timeline)->launch;
  selection->spans = TIMELINE_NEW(timeline, bool, host->count);
  selection->device_events = TIMELINE_NEW(timeline, bool, device->count);
  for (size_t row = 0, hint = 0; row < host->count; row++)
    selection->spans[row] = is_selected(selection->within, row) &&
                            is_selected(selection->steps, steps_at(steps, host->start[row], &hint));
  for (size_t row = 0; row < device->count; row++)
    selection->device_events[row] = is_selected(selection->within, launch[row]) &&
                                    is_selected(selection->steps, steps->of_device_event[row]);
}

const Selection *timeline_selection(Timeline *timeline) {
  if (timeline->selection)
    return timeline->selection;
  const TimelineOptions *options = timeline->options;
  Selection *selection = TIMELINE_NEW(timeline, Selection, 1);
  selection->step_count = timeline_host_steps(timeline)->list.count;
  if (options->has_step_range || options->steady_steps_only)
    select_steps(timeline, selection);
  if (options->within) {
    selection->within = TIMELINE_NEW(timeline, bool, timeline->trace->host.count);
    select_within(timeline, STACK_ANNOTATION, selection);
    select_within(timeline, STACK_MODULE, selection);
  }
  if (selection->steps || selection->within)
    select_events(timeline, selection);
  return timeline->selection = selection;
}

bool selection_has_moment(Timeline *timeline, int64_t time, size_t *hint) {
  const Selection *selection = timeline_selection(timeline);
  return !selection->within &&
         is_selected(selection->steps, steps_at(timeline_host_steps(timeline), time, hint));
}
