// Each rank's waiting, and whether one rank holds up the others.
#pragma once

#include "analyzers/ranks/parts.h"

// A figure is BLANK where unknown.
typedef struct {
  int64_t rank;
  int64_t wait;        // the mean of its devices
  int64_t caused_wait; // the sum over all others
  int64_t share;       // of all waiting, in hundredths of a percent
} RankWait;

typedef struct {
  Vec(RankWait) ranks;       // in the order of the summary's traces; the caller frees them
  const RankWait *blamed;    // the rank with the largest share; NULL if nobody waited
  const RankWait *straggler; // the same, if it stands out and the waiting matters; else NULL
  size_t matched_ranks;      // those that have a wait, even of 0
  int64_t world_size;        // or 0
  bool lacks_most_ranks;     // so the last one to arrive is probably not here
} RankWaits;

RankWaits rank_waits(const Collectives *collectives, const Summary *summary);
