// Decodes batches of events and feeds them to the builder, in the order of the text.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/chrome/batch.h"
#include "parsers/chrome/event_members.h"

// All zeros but for `builder` is a fresh one.
typedef struct {
  TraceBuilder *builder;
  Buffer texts[3];
  EventMembers members;
} Feed;

// The batch's text must still be there.
bool feed_batch(Feed *feed, Batch *batch, Error *error);
void feed_free(Feed *feed);
