// The work that the host hands over, to run beside it: a device's events, or with none the collectives on CPU
// threads.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/median.h"

typedef struct {
  int64_t start, end;
  int64_t handed_over; // the moment within its launch from which it could run, or BLANK with no launch
  int64_t issued;      // the same, but never before the work ahead of it in its lane
  uint32_t event;      // a row of `Trace.device`, or NONE on a CPU thread
  uint32_t span;       // there, a row of `Trace.host`; else NONE
  uint32_t launch;     // a row of `Trace.host`, or NONE
  uint32_t lane;       // its stream or thread
  uint32_t previous;   // the work ahead of it in its lane that ends last, or NONE
  uint32_t collective; // its position in timeline_collectives, or NONE
} Work;

typedef struct {
  Vec(Work) list;   // in the order of issue
  uint32_t *by_end; // positions in the list
  bool *is_launch;  // for each row of `Trace.host`: whether it launched a device event
  // The medians of the time from a launch to its work on an idle stream, and between two events on a busy
  // one.
  int64_t usual_latency, usual_gap;
} Works;

const Works *timeline_works(Timeline *timeline);

// Of the first `issued` works, the one that ends last between the two times, other than in `skipped_lane`; or
// NONE. `hint` speeds up a series of calls.
uint32_t works_last_to_end(const Works *works, size_t issued, int64_t after, int64_t by,
                           uint32_t skipped_lane, size_t *hint);

// The median of some thousands of them, but not below 0; or `otherwise` if there are none. Frees them.
int64_t take_usual_delay(Numbers *delays, int64_t otherwise);
