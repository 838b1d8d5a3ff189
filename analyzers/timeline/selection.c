#include "analyzers/timeline/selection.h"

#include "analyzers/timeline/graphs/captures.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/steps/landmarks.h"
#include "analyzers/timeline/windows.h"

void selection_needs(const TimelineOptions *options, TraceNeeds *needs) {
  if (options->within)
    dimension_needs(BY_MODULE, needs);
  if (!options->only_marked_steps)
    landmarks_needs(needs);
  needs->frames |= options->step_pattern.text && !options->only_marked_steps;
  captures_needs(needs);
}

// "Linear" stands for every Linear_N, and "ProfilerStep" for "ProfilerStep*".
static bool names_frame(const char *wanted, const char *frame, Dimension nesting) {
  if (!starts_with(frame, wanted))
    return false;
  frame += strlen(wanted);
  if (nesting == BY_MODULE && frame[0] == '_' && frame[1])
    return frame[1 + strspn(frame + 1, "0123456789")] == '\0';
  return frame[*frame == '*'] == '\0';
}

static void select_within(Timeline *timeline, Dimension nesting, Selection *selection) {
  const Stacks *stacks = timeline_stacks(timeline, nesting);
  const StackTree *tree = &stacks->tree;
  Buffer wanted = {0};
  add_frame_name(&wanted, timeline->options->within);
  bool *is_inside = NEW_ZEROED(bool, tree->nodes.count);
  for (uint32_t node = 1; node < tree->nodes.count; node++) {
    is_inside[node] = is_inside[tree->nodes.items[node].parent] ||
                      names_frame(buffer_text(&wanted), stack_tree_frame(tree, node), nesting);
    selection->found_within |= is_inside[node];
  }
  for (size_t row = 0; row < timeline->trace->host.count; row++)
    selection->within[row] |= is_inside[stacks->node[row]];
  free(is_inside);
  vec_free(&wanted);
}

static bool is_asked_for(const Timeline *timeline, const Step *step, unsigned types) {
  const TimelineOptions *options = timeline->options;
  return (!options->has_step_range || range_holds(options->step_range, step->number)) &&
         (!types || types & STEP_TYPE_BIT(step->type));
}

static bool waits_noticeably(const Windows *windows) {
  enum { NOTICEABLE_PCT = 2 };
  return windows->warm_up_work > (windows->of_step->end - windows->of_step->start) / 100 * NOTICEABLE_PCT;
}

// What is left out does not depend on the type that is being reduced, and is never all that was asked for.
static void leave_out_unsteady(Timeline *timeline, Selection *selection) {
  const Steps *steps = timeline_steps(timeline);
  size_t others = 0;
  vec_each (step, &steps->list)
    others += is_asked_for(timeline, step, timeline->options->step_types);
  for (size_t i = steps->list.count; i-- > 0;) {
    Unsteadiness reason = is_asked_for(timeline, &steps->list.items[i], timeline->options->step_types)
                              ? step_unsteadiness(timeline, i)
                              : STEADY;
    if (reason != STEADY && others > 1) {
      others--;
      selection->left_out |= 1U << reason;
      selection->steps[i] = false;
    } else {
      selection->keeps_queued_step |=
          reason == UNSTEADY_QUEUED && waits_noticeably(timeline_windows(timeline));
    }
  }
}

static void select_steps(Timeline *timeline, Selection *selection) {
  const Steps *steps = timeline_steps(timeline);
  selection->steps = TIMELINE_NEW(timeline, bool, steps->list.count);
  for (size_t i = 0; i < steps->list.count; i++)
    selection->steps[i] = is_asked_for(timeline, &steps->list.items[i], timeline->step_types);
  if (timeline->options->steady_steps_only)
    leave_out_unsteady(timeline, selection);
}

static void select_events(Timeline *timeline, Selection *selection) {
  const Events *host = &timeline->trace->host, *device = &timeline->trace->device;
  const Steps *steps = timeline_steps(timeline);
  const Launches *launches = timeline_launches(timeline);
  const uint32_t *step_of_work = timeline_windows(timeline)->step_of_work;
  selection->spans = TIMELINE_NEW(timeline, bool, host->count);
  selection->device_events = TIMELINE_NEW(timeline, bool, device->count);
  for (size_t row = 0, hint = 0; row < host->count; row++)
    selection->spans[row] = is_selected(selection->within, row) &&
                            is_selected(selection->steps, steps_at(steps, host->start[row], &hint));
  for (size_t row = 0; row < device->count; row++)
    selection->device_events[row] = is_selected(selection->within, launch_site(launches, row)) &&
                                    is_selected(selection->steps, step_of_work[row]);
}

const Selection *timeline_selection(Timeline *timeline) {
  const Selection *made = timeline_claim(timeline, &timeline->selection);
  if (made)
    return made;
  const TimelineOptions *options = timeline->options;
  Selection *selection = TIMELINE_NEW(timeline, Selection, 1);
  const Steps *steps = timeline_steps(timeline);
  if (options->has_step_range || options->steady_steps_only || timeline->step_types)
    select_steps(timeline, selection);
  vec_each (step, &steps->list) {
    if (is_selected(selection->steps, (size_t)(step - steps->list.items))) {
      selection->step_count++;
      selection->step_types |= STEP_TYPE_BIT(step->type);
      selection->elapsed += step->end - step->start;
    }
  }
  if (options->within) {
    selection->within = TIMELINE_NEW(timeline, bool, timeline->trace->host.count);
    select_within(timeline, BY_ANNOTATION, selection);
    select_within(timeline, BY_MODULE, selection);
    if (timeline_stacks(timeline, BY_MODULE)->has_real_names)
      select_within(timeline, BY_MODULE_CLASS, selection);
  }
  if (selection->steps || selection->within)
    select_events(timeline, selection);
  return timeline_publish(timeline, &timeline->selection, selection);
}

static void select_types(Timeline *timeline, unsigned step_types) {
  if (timeline->step_types != step_types) {
    timeline->selection.value = timeline->wall_sums.value = NULL;
    timeline->selection.is_claimed = timeline->wall_sums.is_claimed = false;
  }
  timeline->step_types = step_types;
}

bool timeline_for_each_type(Timeline *timeline, bool (*visit)(void *context, StepType type), void *context) {
  unsigned types = timeline_selection(timeline)->step_types;
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++) {
    if (!(types & STEP_TYPE_BIT(type)))
      continue;
    if (types != STEP_TYPE_BIT(type))
      select_types(timeline, STEP_TYPE_BIT(type));
    if (!visit(context, type))
      return false;
  }
  return true;
}

bool selection_has_moment(Timeline *timeline, int64_t time, size_t *hint) {
  const Selection *selection = timeline_selection(timeline);
  return !selection->within && is_selected(selection->steps, steps_at(timeline_steps(timeline), time, hint));
}
