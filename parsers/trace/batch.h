// The events of one stretch of text, as a scanner leaves them for the trace builder.
#pragma once

#include "parsers/trace/dialect.h"

// Stamps and durations stay below this, so that their sums and differences fit in 64 bits.
#define TIME_LIMIT ((int64_t)1 << 61)

typedef struct {
  int64_t start, duration, id;
  uint32_t name;   // in `Batch.values`, or NONE
  uint32_t thread; // in `Batch.threads`
  uint32_t offset; // from `Batch.first_byte`
  uint8_t role, arg_count;
  bool is_begin;
} RawEvent;

typedef struct {
  int64_t value; // for a text arg, an id in `Batch.values`
  Arg arg;
} RawArg;

// What a raw value became in the trace being built.
typedef struct {
  uint32_t id;          // NONE until first used
  uint8_t repair;       // an Oddity, or ODDITY_COUNT
  uint8_t implied_kind; // for a thread: see dialect_kind_of_pid
} Translation;

typedef Vec(Translation) Translations;

typedef struct {
  Vec(RawEvent) events;
  Vec(RawArg) args; // those of each event in turn
  unsigned roles;   // ROLE_BITs of all events, kept or not
  uint64_t first_byte;
  Oddities oddities;

  // These last from one stretch to the next, so that a name is decoded once.
  Pool values;  // JSON text as it stands
  Pool threads; // a pid's JSON text, a NUL, and a tid's
  Translations value_translations, thread_translations;
  uint64_t translated_for; // the number of the trace
} Batch;
