// Reduces traces or summaries to one side of a comparison.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "model/side.h"
#include "model/timings.h"

typedef struct {
  unsigned views;     // VIEW_BITs; with several, those that need frames are left out where there are none
  bool keeps_paths;   // name annotation and function rows by their whole stack
  bool is_for_gate;   // so any sign of a broken or mismatched trace is an error
  bool ignores_steps; // each run counts as one step
} Measuring;

void measure_needs(const Measuring *measuring, TraceNeeds *needs);
bool measure_trace(Side *side, Timeline *timeline, const Measuring *measuring, Error *error);
// A summary is one run. Several tables in it are averaged. `step_pattern` may have no text.
bool measure_summary(Side *side, const Timings *summary, const Pattern *step_pattern,
                     const Measuring *measuring, Error *error);
// Derives VIEW_NAME from VIEW_PLACED, where only that was measured.
void measure_finish(Side *side);

// Fails, saying why, unless the two were recorded alike. `what` names the second in the message.
bool check_recorded_alike(const Side *first, const Side *second, const char *what, Error *error);
