// Decodes batches of events and feeds them to the builder, in the order of the text.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/chrome/batch.h"
#include "parsers/chrome/event_members.h"

// A name that holds backslashes, as it was decoded and as it stands in the text.
typedef struct {
  uint32_t decoded;
  const char *literal;
} EscapedName;

// All zeros but for `builder` is a fresh one.
typedef struct {
  TraceBuilder *builder;
  Buffer texts[3];
  EventMembers members;

  // Of the trace in hand.
  size_t event_count, name_count;
  Vec(EscapedName) escaped;
  Pool literals;
} Feed;

// The batch's text must still be there.
bool feed_batch(Feed *feed, Batch *batch, Error *error);
// Does what needs all of a trace's text, before the trace is handed over.
void feed_end_trace(Feed *feed);
void feed_free(Feed *feed);
