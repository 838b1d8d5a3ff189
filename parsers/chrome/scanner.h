// Turns the text of consecutive events into a batch. One thread uses a scanner at a time.
#pragma once

#include "parsers/chrome/matchers.h"

typedef struct {
  const TraceNeeds *needs;
  MatchEvents *match_events;
  Batch batch;
  Templates templates;

  // The event in hand.
  EventMembers members;
  Holes holes;
} Scanner;

void scanner_init(Scanner *scanner, const TraceNeeds *needs, MatchEvents *match_events);
void scanner_free(Scanner *scanner);

// Empties the batch and takes new text, followed by SCAN_PADDING, that starts at `first_byte` of the input.
void scanner_begin(Scanner *scanner, Slice text, uint64_t first_byte);

// Reads events from `*p`, which is after the array's bracket or an event, until it reaches `stop`. Returns
// SCAN_OK also at anything that does not open an event, and leaves `*p` after the last event read.
ScanStatus scanner_read(Scanner *scanner, const char **p, const char *stop, bool is_final);

// The first place in the text that seems to lie between two events, or NULL. Names and args can look the
// same, so the caller must check the guess against what came before.
const char *scanner_guess_start(Scanner *scanner);
