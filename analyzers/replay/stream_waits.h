// Which work of other streams each work waited for, and which work each of the host's waits was for. The
// device's records of its syncs say so, where the trace has them. Otherwise it is inferred.
#pragma once

#include "analyzers/replay/waits.h"

typedef struct {
  uint32_t waiter;  // a position among the works, or among the waits
  uint32_t awaited; // among the works; it was issued earlier
} Await;

typedef Vec(Await) AwaitList;

// Each list is in the order of its waiters. The caller frees them.
typedef struct {
  AwaitList of_work, of_waits;
} Awaits;

void awaits_needs(TraceNeeds *needs);
Awaits find_awaits(Timeline *timeline);
