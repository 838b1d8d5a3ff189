// The chain of edges that held each node back, from a step's end to its start.
#pragma once

#include "analyzers/replay/dependencies.h"
#include "model/advice.h"

// With neither a span nor a device event, the host is in no span, or the device is behind unrecorded work.
typedef struct {
  int64_t from, to;
  Bound bound;
  uint32_t device_event; // a row of `Trace.device`, or NONE
  uint32_t span;         // that event's launch, or else the span that takes the time; or NONE
} PathPiece;

typedef Vec(PathPiece) Path;

// Replaces `path` with pieces that fill the step's window exactly, the last first.
void find_critical_path(Timeline *timeline, size_t step, Path *path);
