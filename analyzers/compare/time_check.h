// Whether one type of step got slower. The run is the sample, never the step: runs differ far more.
#pragma once

#include "analyzers/compare/causes.h"

typedef struct {
  Verdict verdict;
  Growth deciding; // the figure that more runs would settle
  bool has_grown;  // enough to have a cause
  bool leans_over; // uncalibrated, it grew by the threshold, though that may well be noise
  CauseBasis basis;
} TimeFinding;

// `evidence` is NULL where the sides have no quiet times.
bool check_time(const Judge *judge, Evidence *evidence, TimeFinding *finding, Error *error);
// Adds a sentence on what would settle a finding.
void advise_runs(const Judge *judge, const TimeFinding *finding);
