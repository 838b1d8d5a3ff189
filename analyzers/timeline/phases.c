#include "analyzers/timeline/phases.h"

#include "analyzers/timeline/id_index.h"

const Phases *timeline_phases(Timeline *timeline) {
  const Phases *made = timeline_claim(timeline, &timeline->phases);
  if (made)
    return made;
  Phases *phases = TIMELINE_NEW(timeline, Phases, 1);
  vec_push(phases, (PhaseChange){INT64_MIN, PHASE_OTHER});
  timeline_own(timeline, phases->items);
  return timeline_publish(timeline, &timeline->phases, phases);
}

typedef struct {
  const PhaseChange *changes;
  int64_t time;
} Moment;

static inline bool has_happened(const void *context, size_t change) {
  const Moment *moment = context;
  return moment->changes[change].start <= moment->time;
}

Phase phases_at(const Phases *phases, int64_t time, size_t *hint) {
  *hint = search_near(*hint, phases->count, has_happened, &(Moment){phases->items, time});
  return phases->items[*hint - 1].phase;
}
