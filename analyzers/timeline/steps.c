#include "analyzers/timeline/steps.h"

#include "analyzers/timeline/steps/iterations.h"
#include "analyzers/timeline/steps/marks.h"
#include "analyzers/timeline/steps/passes.h"
#include "analyzers/timeline/steps/types.h"

static StepRule find_cores(const Landmarks *landmarks, Cores *cores) {
  find_iterations_by_updates(landmarks, cores);
  if (cores->count > 0)
    return STEPS_OF_UPDATES;
  find_iterations_by_fetches(landmarks, cores);
  if (cores->count > 1)
    return STEPS_OF_FETCHES;
  cores->count = 0;
  find_passes(landmarks,
              (LandmarkRange){landmarks->list.items, landmarks->list.items + landmarks->list.count}, cores);
  return STEPS_OF_PASSES;
}

// Returns the rule that was tried last.
static StepRule find_steps(Timeline *timeline, Steps *steps) {
  const TimelineOptions *options = timeline->options;
  if (options->step_pattern.text) {
    (options->only_marked_steps ? find_marked_steps : find_named_steps)(timeline, steps);
    return STEPS_NAMED;
  }
  find_marked_steps(timeline, steps);
  if (steps->list.count > 0 || options->only_marked_steps)
    return STEPS_MARKED;
  const Landmarks *landmarks = timeline_landmarks(timeline);
  find_server_steps(landmarks, steps);
  if (steps->list.count > 0)
    return STEPS_OF_SERVER;
  Cores cores = {0};
  StepRule rule = find_cores(landmarks, &cores);
  if (cores.count > 1)
    steps_from_cores(steps, &timeline->trace->host, &cores, true);
  vec_free(&cores);
  return rule;
}

const Steps *timeline_steps(Timeline *timeline) {
  const Steps *made = timeline_claim(timeline, &timeline->steps);
  if (made)
    return made;
  Steps *steps = TIMELINE_NEW(timeline, Steps, 1);
  vec_reserve(&steps->list, 1);
  steps->rule = find_steps(timeline, steps);
  for (size_t i = 0; i < steps->list.count; i++)
    if (steps->list.items[i].number == BLANK)
      steps->list.items[i].number = (int64_t)i + 1;
  steps->exist = steps->list.count > 0;
  if (!steps->exist) {
    steps->rule = STEPS_WHOLE_TRACE;
    vec_push(&steps->list, step_between(timeline->trace->start, timeline->trace->end));
  }
  if (!timeline->options->only_marked_steps)
    describe_steps(timeline_landmarks(timeline), steps);
  timeline_own(timeline, steps->list.items);
  return timeline_publish(timeline, &timeline->steps, steps);
}
