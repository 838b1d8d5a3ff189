// Follows the structure of one or more concatenated traces, from text that arrives in pieces cut anywhere.
#pragma once

#include "parsers/chrome/feed.h"
#include "parsers/chrome/scanner.h"

typedef enum {
  BEFORE_TRACE,
  IN_METADATA,
  IN_DAMAGED_METADATA,
  IN_EVENTS,
  IN_DAMAGED_EVENTS,
  IN_FOREIGN_TEXT,
} DocumentState;

typedef struct {
  TraceBuilder *builder;
  DocumentState state;
  bool is_bare_array, has_events; // of the trace in hand
  bool trace_is_ready;            // but not handed over, since text after it may yet add a warning
  char last_visible;              // the last byte so far that is not white space
  Feed feed;
  Scanner scanner;

  Buffer pending;        // text not yet understood
  uint64_t pending_byte; // where in the input it starts
  size_t retry_length;   // a long value is scanned again only once `pending` has doubled
} Document;

// A piece of the input, and the events that a scanner has read from its middle on a guess.
typedef struct {
  Slice text;
  Slice scanned; // `begin` is NULL if there was no guess
  Batch *batch;
} Piece;

void document_init(Document *document, TraceBuilder *builder, MatchEvents *match_events);
void document_free(Document *document);
// Takes the next piece. Its batch is used only if the text before it proves the guess right.
bool document_add(Document *document, Piece piece, Error *error);
// Leaves the last trace in the builder.
bool document_end(Document *document, bool source_was_cut, Error *error);
