#include "analyzers/timeline/selection.h"

#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"

void selection_needs(const TimelineOptions *options, TraceNeeds *needs) {
  if (options->within)
    dimension_needs(BY_MODULE, needs);
}

// "Linear" stands for every Linear_N, and "ProfilerStep" for "ProfilerStep*".
static bool names_frame(const char *wanted, const char *frame, Dimension nesting) {
  for (; *wanted; wanted++, frame++)
    if (*frame != (*wanted == ';' ? ',' : *wanted))
      return false;
  if (nesting == BY_MODULE && frame[0] == '_' && frame[1])
    return frame[1 + strspn(frame + 1, "0123456789")] == '\0';
  return frame[*frame == '*'] == '\0';
}

static void select_within(Timeline *timeline, Dimension nesting, Selection *selection) {
  const Stacks *stacks = timeline_stacks(timeline, nesting);
  const StackTree *tree = &stacks->tree;
  bool *is_inside = NEW_ZEROED(bool, tree->nodes.count);
  for (uint32_t node = 1; node < tree->nodes.count; node++) {
    is_inside[node] = is_inside[tree->nodes.items[node].parent] ||
                      names_frame(timeline->options->within, stack_tree_frame(tree, node), nesting);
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
    const Step *step = &steps->list.items[i];
    selection->steps[i] = (!options->has_step_range || range_holds(options->step_range, step->number)) &&
                          (!timeline->step_types || timeline->step_types & STEP_TYPE_BIT(step->type));
    selection->step_count += selection->steps[i];
  }
  selection->leaves_out_warm_up = options->steady_steps_only && selection->steps[0] &&
                                  selection->step_count > 1 &&
                                  timeline_windows(timeline)->first_waits_for_warm_up;
  if (selection->leaves_out_warm_up) {
    selection->steps[0] = false;
    selection->step_count--;
  }
}

static void select_events(Timeline *timeline, Selection *selection) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const Steps *steps = timeline_steps(timeline);
  const uint32_t *launch = timeline_launches(timeline)->launch,
                 *step_of_work = timeline_windows(timeline)->step_of_work;
  selection->spans = TIMELINE_NEW(timeline, bool, host->count);
  selection->device_events = TIMELINE_NEW(timeline, bool, device->count);
  for (size_t row = 0, hint = 0; row < host->count; row++)
    selection->spans[row] = is_selected(selection->within, row) &&
                            is_selected(selection->steps, steps_at(steps, host->start[row], &hint));
  for (size_t row = 0; row < device->count; row++)
    selection->device_events[row] =
        is_selected(selection->within, launch[row]) && is_selected(selection->steps, step_of_work[row]);
}

const Selection *timeline_selection(Timeline *timeline) {
  const Selection *made = timeline_claim(timeline, &timeline->selection);
  if (made)
    return made;
  const TimelineOptions *options = timeline->options;
  Selection *selection = TIMELINE_NEW(timeline, Selection, 1);
  const Steps *steps = timeline_steps(timeline);
  selection->step_count = steps->list.count;
  if (options->has_step_range || options->steady_steps_only || timeline->step_types)
    select_steps(timeline, selection);
  vec_each (step, &steps->list) {
    if (is_selected(selection->steps, (size_t)(step - steps->list.items))) {
      selection->step_types |= STEP_TYPE_BIT(step->type);
      selection->elapsed += step->end - step->start;
    }
  }
  if (options->within) {
    selection->within = TIMELINE_NEW(timeline, bool, timeline->trace->host.count);
    select_within(timeline, BY_ANNOTATION, selection);
    select_within(timeline, BY_MODULE, selection);
  }
  if (selection->steps || selection->within)
    select_events(timeline, selection);
  return timeline_publish(timeline, &timeline->selection, selection);
}

void timeline_select_types(Timeline *timeline, unsigned step_types) {
  if (timeline->step_types != step_types) {
    timeline->selection.value = NULL;
    timeline->selection.is_claimed = false;
  }
  timeline->step_types = step_types;
}

bool selection_has_moment(Timeline *timeline, int64_t time, size_t *hint) {
  const Selection *selection = timeline_selection(timeline);
  return !selection->within && is_selected(selection->steps, steps_at(timeline_steps(timeline), time, hint));
}
