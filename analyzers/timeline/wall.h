// Charges each nanosecond of elapsed time to exactly one thing.
#pragma once

#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/phases.h"
#include "analyzers/timeline/windows.h"

typedef struct {
  int64_t from, to;
  uint32_t step;         // whose window this is in, or NONE
  uint32_t device_event; // what the device is busy with, or NONE
  uint32_t span; // that event's launch; or, while the device is idle, the host's op or annotation; or NONE
} WallCharge;

// Cuts the whole trace into periods, each in one step, with the device busy with one event or idle within one
// phase. An idle one has no span.
typedef struct {
  const Window *windows;
  const BusyList *busy;
  const Launches *launches;
  const Phases *phases; // or NULL
  size_t window_count, next_window, next_busy, next_phase;
  int64_t now, phase_end, end;
} PeriodWalk;

PeriodWalk timeline_periods(Timeline *timeline);
bool next_period(PeriodWalk *periods, WallCharge *period);

// Visits the selected part of the trace in order of time. No charge lies in two steps or phases.
void timeline_walk_wall(Timeline *timeline, void (*visit)(void *context, const WallCharge *charge),
                        void *context);
void wall_needs(TraceNeeds *needs);
