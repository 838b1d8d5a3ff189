// The two kinds of packet that hold events: the begins and ends on a track, and the GPU's render stages.
#pragma once

#include "parsers/perfetto/args.h"
#include "parsers/perfetto/tracks.h"

// All that the packets of one trace have said so far.
typedef struct {
  TraceBuilder *builder;
  Sequences sequences;
  Tracks tracks;
  ArgReader args;
  Rocprof rocprof;
  uint64_t wanted_args[ROLE_COUNT];
  bool is_from_pytorch;
} PerfettoTrace;

// Both set the field's `is_damaged` if the event is lost.
void add_track_event(PerfettoTrace *trace, const Field *fields, uint64_t default_track, int64_t time);
void add_render_stage(PerfettoTrace *trace, const Field *stage, int64_t time);
