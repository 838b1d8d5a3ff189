// The first and the last step of a recording often are not like the rest. They are listed, but left out of
// means.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef enum {
  STEADY,
  UNSTEADY_WARM_UP, // far slower than the other steps of its type
  UNSTEADY_QUEUED,  // it waits for device work from before the recording
  UNSTEADY_PARTIAL,
  UNSTEADY_EMPTY, // the last prof.step() opened it
  UNSTEADINESS_COUNT
} Unsteadiness;

// How each is shown; NULL for STEADY.
extern const char *const UNSTEADINESS_NAMES[UNSTEADINESS_COUNT];

Unsteadiness step_unsteadiness(Timeline *timeline, size_t step);
