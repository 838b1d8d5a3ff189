// The events of one stretch of text, as a scanner leaves them for the feed.
#pragma once

#include "parsers/chrome/meaning.h"

typedef struct {
  int64_t start, duration, id;
  uint32_t name;   // in `Batch.values`, or NONE
  uint32_t thread; // in `Batch.threads`
  uint32_t offset; // in `Batch.text`
  uint8_t phase, role, arg_count;
} RawEvent;

typedef struct {
  int64_t value; // for a text arg, an id in `Batch.values`
  Arg arg;
} RawArg;

// What an M event says, as JSON text. `tid.begin` is NULL for a process.
typedef struct {
  Slice pid, tid, name;
} LaneName;

// What a raw value or thread became in the trace being built.
typedef struct {
  uint32_t id;        // NONE until first used
  uint8_t repair;     // a Defect, or DEFECT_COUNT
  uint8_t named_role; // see dialect_role_of_name
} Translation;

typedef Vec(Translation) Translations;

typedef struct {
  const char *text; // in `Batch.values`
  uint32_t length, id;
} RecentName;

enum { MOST_ARRAYS = 4 };

// Neighbouring args that are arrays, such as an op's shapes and types, as they were last seen in some
// context.
typedef struct {
  const char *text; // in `Batch.values`: from the first array's start to the last one's end
  uint32_t length, id;
  uint32_t layout;              // see `Template.arrays_layout`
  uint32_t values[MOST_ARRAYS]; // the ids of those that are wanted
} RecentArrays;

typedef struct {
  Slice text;
  uint64_t first_byte; // where the text starts in the input
  Vec(RawEvent) events;
  Vec(RawArg) args; // those of each event in turn
  Vec(LaneName) lane_names;
  size_t event_count; // kept or not, but without metadata
  unsigned roles;     // ROLE_BITs of all events, kept or not
  Defects defects;

  // The thread of the event in hand.
  Slice pid, tid;
  Buffer thread_key;

  // These last from one stretch to the next, so that a name is decoded once.
  Pool values;  // JSON text as it stands
  Pool threads; // a pid's JSON text, a NUL, and a tid's
  RecentName recent_names[1024];
  RecentArrays recent_arrays[2048][2]; // the later first
  uint32_t last_arrays;                // the id of their text
  Translations value_translations, thread_translations;
  uint64_t translated_for; // the number of the trace
} Batch;

// What a value in an event's text is for.
typedef enum {
  HOLE_NAME,
  HOLE_START,
  HOLE_DURATION,
  HOLE_ID,
  HOLE_ASYNC_ID, // of any form; it is hashed into the id
  HOLE_PID,
  HOLE_TID,
  HOLE_NUMBER_ARG,
  HOLE_TEXT_ARG,
  HOLE_VALUE,  // a value that nothing needs
  HOLE_REST,   // all of an object's remaining members, once nothing more is needed from it
  HOLE_ARRAYS, // only in a template: its next `arg` segments hold arrays, which are read as one
  HOLE_NONE,   // after the last literal
} HoleType;

typedef struct {
  Slice text;
  uint8_t type, arg;
} Hole;

// Drops the events, and takes new text that starts at `first_byte` of the input.
void batch_restart(Batch *batch, Slice text, uint64_t first_byte);
void batch_free(Batch *batch);

static inline uint64_t hash_text_64(Slice text) {
  uint64_t hash = slice_length(text);
  for (const char *p = text.begin; p < text.end; p++)
    hash = hash_mix(hash, (unsigned char)*p);
  return hash;
}

// Stores one value of the event in hand. False if it is a time that cannot be used.
bool batch_fill_hole(Batch *batch, RawEvent *event, Hole hole);
uint32_t batch_intern_thread(Batch *batch);
