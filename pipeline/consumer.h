// What a command does with its inputs: it reduces each to a part, and merges the parts.
#pragma once

#include "model/summary.h"
#include "parsers/summary/raw_table.h"
#include "pipeline/capture_files.h"

struct About;
struct Piece;
struct StoredTrace;

typedef struct Consumer {
  TraceNeeds needs;
  TimelineOptions timeline;
  CaptureFiles *captures; // the intake sets this
  bool needs_steps;       // so a trace that marks none deserves a note
  unsigned records;       // the RECORD_BITs of its plan, which tell what traces it has a use for

  size_t part_size; // a part starts as zeros
  // These two run on any thread, and may only read the context. The second is NULL if only traces will do.
  bool (*reduce_trace)(const void *context, Timeline *timeline, void *part, Error *error);
  bool (*reduce_raw_tables)(const void *context, RawTables *raw_tables, void *part, Error *error);
  bool (*merge)(void *context, void *part, Origin origin, Error *error);
  void (*release)(void *part); // whether it was merged or not
  void *context;

  // A consumer that takes summary files says what it counts, and gets a part from `recall`, on any thread.
  const Plan *plan;
  bool keeps_types_apart;
  bool is_plain_sum; // but for the filters, it would need no steps
  bool (*recall)(const struct Consumer *consumer, const struct StoredTrace *stored, const struct About *about,
                 void *part, Error *error);
  void (*describe_part)(void *part, const struct Piece *piece); // after reduce_trace; may be NULL
} Consumer;
