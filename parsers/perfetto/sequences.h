// Each writer of a Perfetto trace has a sequence of packets, which can lean on the earlier ones: for
// interned texts, for defaults, and for clocks that count from the last stamp.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/protobuf/wire.h"

// By their field in InternedData.
typedef enum {
  INTERNED_CATEGORY = 1,
  INTERNED_NAME = 2,
  INTERNED_ARG_NAME = 3,
  INTERNED_STAGE = 24,
  INTERNED_ARG_TEXT = 29,
  INTERNED_LAUNCH_ARG = 1001,
} Interned;

typedef struct {
  uint64_t generation; // counts the times that its state was cleared
  uint64_t default_track, default_clock;
  bool has_begun;
} Sequence;

typedef struct {
  uint64_t generation;
  uint32_t text;
} InternedText;

typedef struct {
  uint64_t offset, unit; // a reading times `unit`, plus `offset`, is the trace's time
  uint64_t reading;      // the last, if the clock is incremental
  bool is_incremental;
} Clock;

// All zeros is none. The functions are about the sequence that was chosen last.
typedef struct {
  Pool ids, text_keys, clock_keys;
  Vec(Sequence) list;
  Vec(InternedText) texts;
  Vec(Clock) clocks;
  uint32_t chosen;
} Sequences;

Sequence *sequences_choose(Sequences *sequences, uint64_t id);
void sequences_free(Sequences *sequences);

void sequence_clear(Sequence *sequence);
void sequence_set_defaults(Sequence *sequence, const Field *defaults);
void sequences_intern(Sequences *sequences, const Field *data, TraceBuilder *builder);
void sequences_set_clocks(Sequences *sequences, const Field *snapshot);

// An id from builder_text, or NONE.
uint32_t sequences_text(const Sequences *sequences, Interned kind, uint64_t iid);
// A packet's stamp in the trace's own clock, or BLANK. A clock of 0 is the default one.
int64_t sequences_time(Sequences *sequences, uint64_t id, uint64_t stamp);
