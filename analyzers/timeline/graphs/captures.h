// A CUDA or HIP graph is captured once, when its ops run on the host but launch nothing. Its replays then run
// kernels with no ops. This keeps what a capture says, apart from its trace.
#pragma once

#include "analyzers/timeline/timeline.h"
#include "base/sort.h"

// Stands in for the op of a launch that had none.
#define CAPTURED_LAUNCH "(captured launch)"

// A launch, a copy or a memset.
typedef struct {
  uint32_t span;   // the innermost row of `Captures.spans` around it
  uint32_t kernel; // its name, where the trace has it (ROCm); else 0
  Kind kind;
} CapturedLaunch;

// Captures that differ only in their shapes, as a server's do for each batch size, are one graph.
typedef struct {
  uint32_t first_launch, launch_count, first_span, span_count;
  uint64_t ops;              // a hash of the launches and their ops, without the stacks
  bool has_ambiguous_shapes; // those in which its captures differ are blank
} CapturedGraph;

// All zeros is none. Names, and the values of text args, are ids in `texts`.
typedef struct Captures {
  Vec(CapturedGraph) graphs;
  Vec(CapturedLaunch) launches;
  Events spans; // the ops and annotations around the launches; ARG_CALL_STACK has their frames
  Rows parents; // for each of those: an earlier one, or NONE
  Pool texts, identities;
} Captures;

void captures_needs(TraceNeeds *needs);
// Adds the graphs that were captured in the trace. False if it has none.
bool captures_add(Captures *captures, Timeline *timeline);
void captures_free(Captures *captures);

// The times at which the trace was capturing, in order.
typedef Vec(Range) CaptureSpans;

CaptureSpans find_capture_spans(const Trace *trace);
// The position of the span that holds the time, or NONE.
uint32_t capture_span_at(const CaptureSpans *spans, int64_t time);
