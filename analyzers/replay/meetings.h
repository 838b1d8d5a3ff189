// Which of the ranks' records of collectives are parts of one, as the replay needs it.
#pragma once

#include "model/summary.h"

typedef struct {
  uint32_t trace;
  uint32_t meeting;     // the same for all parts of one collective; NONE if it has no partner
  int64_t wait, length; // its duration is their sum; the length is that of the last rank to arrive
} MeetingPart;

typedef struct {
  Vec(MeetingPart) parts; // one for each record; the caller frees them
  size_t count;
  int64_t straggler; // a rank, or BLANK
  bool joins_ranks;  // some part has a partner
} Meetings;

Meetings find_meetings(const Summary *summary);
