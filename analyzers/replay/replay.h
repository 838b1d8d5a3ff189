// Runs one rank's selected steps again, with a change. It works in shifts: how much later than in the
// recording something happens. When a collective ends depends on the other ranks, so a shift is left as the
// greatest of a few terms, each of which adds a constant to the shift of one collective's end.
// analyzers/replay/forecast.h puts the ranks' terms together.
#pragma once

#include "analyzers/replay/change.h"

typedef struct {
  int64_t shift;
  uint32_t source; // a collective; or NONE for a term that is a constant
} Term;

typedef struct {
  uint32_t collective; // whose start this is; or NONE for the end of a stint
  double factor;       // of the collective's own length
  const Term *terms;
  size_t term_count;
} Outlet;

typedef void VisitOutlet(void *context, const Outlet *outlet);

// The room for one trace's replays, which take turns.
typedef struct {
  Timeline *timeline;
  const uint32_t *collectives;
  size_t width; // the room for each node's terms
  Term *terms;
  uint8_t *term_count;
  int64_t *added; // for each of the host's nodes: what the change has added to its time since the stint began
} Replayer;

// `collectives` numbers those of timeline_collectives; one that has NONE is replayed like any other work. It
// is NULL if there are none.
Replayer replayer_new(Timeline *timeline, const uint32_t *collectives);
void replayer_free(Replayer *replayer);
// Each outlet is visited after those that its terms depend on.
void replay_steps(const Replayer *replayer, const Change *change, VisitOutlet *visit, void *context);
