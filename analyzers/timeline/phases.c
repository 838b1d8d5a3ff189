#include "analyzers/timeline/phases.h"

#include "analyzers/timeline/names.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/steps/landmarks.h"

// A change overrides those that were expected for its time or later.
static void change(Phases *phases, int64_t time, Phase phase) {
  while (vec_last(&phases->changes).start >= time)
    phases->changes.count--;
  if (vec_last(&phases->changes).phase != phase)
    vec_push(&phases->changes, (PhaseChange){time, phase});
}

typedef struct {
  Phases *phases;
  const Steps *steps;
  size_t hint;
  Phase phase;   // of the last landmark that was work
  int64_t end;   // of that work
  uint32_t step; // that it was in
} Follower;

// Forward and backward work last until other work begins, unless the step ends first. What is done to a batch
// before the first layer is forward work too.
static void begin_work(Follower *follower, const Landmark *landmark, Phase phase) {
  uint32_t step = steps_at(follower->steps, landmark->start, &follower->hint);
  bool goes_on = step == follower->step || (follower->phase == PHASE_FORWARD && phase == PHASE_BACKWARD);
  bool is_over = follower->phase == PHASE_FORWARD && phase == PHASE_DATA;
  if ((!goes_on || is_over) && follower->phase != PHASE_OTHER && follower->phase != PHASE_DATA)
    change(follower->phases, min_i64(follower->end, landmark->start), PHASE_OTHER);
  bool takes_batch = follower->phase == PHASE_DATA && phase == PHASE_FORWARD && goes_on;
  change(follower->phases, takes_batch ? min_i64(follower->end, landmark->start) : landmark->start, phase);
  follower->end = phase == follower->phase ? max_i64(follower->end, landmark->end) : landmark->end;
  follower->phase = phase;
  follower->step = step;
}

static void end_work(Follower *follower, int64_t time) {
  change(follower->phases, time, PHASE_OTHER);
  follower->phase = PHASE_OTHER;
}

// Clipping and unscaling come between the last backward node and the update, and are the optimizer's.
static void follow_update(Follower *follower, const Landmark *update) {
  int64_t start = follower->phase == PHASE_BACKWARD  ? follower->end
                  : follower->phase == PHASE_FORWARD ? max_i64(follower->end, update->start)
                                                     : update->start;
  change(follower->phases, min_i64(start, update->end), PHASE_OPTIMIZER);
  end_work(follower, update->end);
}

static void follow(Follower *follower, const Landmark *landmark) {
  switch (landmark->role) {
  case ROLE_FETCH:
    begin_work(follower, landmark, PHASE_DATA);
    change(follower->phases, landmark->end, PHASE_OTHER);
    break;
  case ROLE_MODULE:
  case ROLE_MODEL:
  case ROLE_COMPILED:
  case ROLE_SERVER_STEP:
    begin_work(follower, landmark, PHASE_FORWARD);
    break;
  case ROLE_SEED:
  case ROLE_BACKWARD:
  case ROLE_BACKWARD_TAIL:
    begin_work(follower, landmark, PHASE_BACKWARD);
    break;
  case ROLE_UPDATE:
    follow_update(follower, landmark);
    break;
  case ROLE_ZERO_GRAD:
    change(follower->phases, landmark->start, PHASE_OPTIMIZER);
    follower->end = follower->phase == PHASE_DATA ? landmark->end : follower->end;
    change(follower->phases, landmark->end, follower->phase == PHASE_DATA ? PHASE_OTHER : follower->phase);
    break;
  default:
    break;
  }
}

const Phases *timeline_phases(Timeline *timeline) {
  const Phases *made = timeline_claim(timeline, &timeline->phases);
  if (made)
    return made;
  Phases *phases = TIMELINE_NEW(timeline, Phases, 1);
  phases->host = &timeline->trace->host;
  phases->is_step = timeline_steps(timeline)->rule == STEPS_MARKED ? timeline_names(timeline)->is_step : NULL;
  vec_push(&phases->changes, (PhaseChange){INT64_MIN, PHASE_OTHER});
  Follower follower = {.phases = phases, .steps = timeline_steps(timeline), .phase = PHASE_OTHER};
  const Landmarks *landmarks = timeline_landmarks(timeline);
  vec_each (landmark, &landmarks->list)
    follow(&follower, landmark);
  if (follower.phase != PHASE_OTHER)
    end_work(&follower, follower.end);
  timeline_own(timeline, phases->changes.items);
  return timeline_publish(timeline, &timeline->phases, phases);
}

int64_t phases_next_change(const Phases *phases, int64_t time, size_t *hint) {
  phases_at(phases, time, hint);
  return *hint < phases->changes.count ? phases->changes.items[*hint].start : INT64_MAX;
}
