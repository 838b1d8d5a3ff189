// Where the host stands still until some of its work is done.
#pragma once

#include "analyzers/replay/work.h"

typedef enum {
  WAIT_FOR_DEVICE,
  WAIT_FOR_STREAM,
  WAIT_FOR_EVENT,
  WAIT_FOR_PAGEABLE_COPY,
  WAIT_FOR_QUEUE,     // a launch, while the device's queue is full
  WAIT_FOR_COLLECTIVE // on a CPU thread; no span shows this wait
} WaitType;

typedef struct {
  int64_t from, to;
  uint32_t span;     // the call; or, for a collective, the span that the host is in, which may be NONE
  uint32_t held_by;  // the work that it did wait for, or NONE if that was done already
  uint32_t own_work; // what the call itself launched, or NONE
  WaitType type;
} Wait;

typedef struct {
  Vec(Wait) list;     // in order of time; none overlap
  int64_t usual_tail; // the median of the time from the end of the work to the end of the wait
} Waits;

void waits_needs(TraceNeeds *needs);
const Waits *timeline_waits(Timeline *timeline);

// The device's clock may be this far ahead of the host's, so that work seems to end after the wait for it.
enum { CLOCK_SLACK = 5000 };
