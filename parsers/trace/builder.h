// Builds a Trace from batches of events, taken in the order of the text.
#pragma once

#include "base/error.h"
#include "parsers/trace/batch.h"

// A B or E event, waiting to be paired.
typedef struct {
  int64_t time;
  uint64_t place;
  Events *table; // of a B event that is kept
  uint32_t row, thread, name;
  bool is_begin;
} Mark;

typedef struct {
  Trace trace;
  const TraceNeeds *needs;
  uint64_t number; // counts the traces of one input
  unsigned roles;
  Vec(Mark) marks;
  int64_t earliest_nonzero, latest_nonzero;
  bool has_zero_stamp;
  uint64_t first_zero_stamp; // its place
  Buffer text;
} TraceBuilder;

void builder_init(TraceBuilder *builder, const TraceNeeds *needs);
// Drops the trace and starts the next.
void builder_restart(TraceBuilder *builder);
void builder_free(TraceBuilder *builder);

bool builder_add(TraceBuilder *builder, Batch *batch, Error *error);
// Pairs B with E, leaves out impossible events and sorts, which completes `trace`.
bool builder_finish(TraceBuilder *builder, unsigned threads, Error *error);
