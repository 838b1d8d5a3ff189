// What a summary file says of a trace apart from its figures: all that the intake learns from a trace itself.
#pragma once

#include "parsers/stored/stored_trace.h"
#include "pipeline/piece.h"

// What holds for a trace however it is gone through.
typedef struct About {
  const char *label;
  const char *filters; // those of reduce, as options; or NULL
  size_t subfolder;
  bool has_work, has_python, may_be_front_end;
  Fingerprint fingerprint;
} About;

void store_about(StoredTrace *stored, const About *about, const Defects *defects);
// The text is borrowed.
bool recall_about(const StoredTrace *stored, About *about, Error *error);

// Replaces `out` with the filters as they are typed, less --ranks. NULL if there are none.
const char *describe_filters(const TimelineOptions *options, Buffer *out);
// Replaces `out` with the name of a way to go through a trace.
const char *scope_name(const TimelineOptions *options, const About *about, Buffer *out);
// Appends what makes that the name of a part: a type of steps or, for STEP_TYPE_COUNT, all of them.
const char *add_part_name(Buffer *scope, StepType type);

void store_census(StoredTrace *stored, const char *scope, const CensusEntry *entry);

// NULL on failure.
Piece *piece_of_stored(const Consumer *consumer, const Input *input, const StoredTrace *stored,
                       const About *about, Error *error);
// Fills the summaries that reduce_trace would, one for each type if the consumer keeps those apart.
bool recall_summaries(const Consumer *consumer, const StoredTrace *stored, const About *about,
                      Summary of_type[STEP_TYPE_COUNT], Error *error);
