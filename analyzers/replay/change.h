// What a replay does differently from the recording. All zeros changes nothing.
#pragma once

#include "analyzers/replay/dependencies.h"

typedef struct {
  int64_t from, to;
  double factor;
} ScaledTime;

typedef struct {
  Vec(ScaledTime) host;  // in order of time; none overlap
  float *work;           // a factor for each work, or NULL; 0 removes its latencies too
  bool *drops_wait;      // for each wait, or NULL
  bool *starts_promptly; // for each work, or NULL: it loses a delay that is longer than any latency
} Change;

// Calls come in order of `from`. Time that is scaled already stays as it is.
void change_scale_host(Change *change, int64_t from, int64_t to, double factor);
void change_scale_work(Change *change, Timeline *timeline, size_t work, double factor);
void change_drop_wait(Change *change, Timeline *timeline, size_t wait);
void change_start_promptly(Change *change, Timeline *timeline, size_t work);

static inline bool change_is_empty(const Change *change) {
  return change->host.count == 0 && !change->work && !change->drops_wait && !change->starts_promptly;
}

void change_free(Change *change);
