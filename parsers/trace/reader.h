// Reads the traces in a source, on several threads.
#pragma once

#include "parsers/input/source.h"
#include "parsers/trace/scanner.h"

typedef struct {
  const TraceNeeds *needs;
  MatchEvents *match_events;
  unsigned threads;
  size_t block_bytes; // 0 for the default
  // Gets each trace in turn, on any thread. The trace is freed afterwards.
  bool (*take_trace)(void *context, Trace *trace, Error *error);
  void *context;
} ReadOptions;

bool read_traces(Source *source, const ReadOptions *options, Error *error);
