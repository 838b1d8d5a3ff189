// What one trace, or one input of tables, becomes on the thread that read it.
#pragma once

#include "parsers/input_list.h"
#include "pipeline/census.h"
#include "pipeline/consumer.h"
#include "pipeline/copies.h"

typedef struct Piece {
  CensusEntry entry;
  void *part; // NULL if there is nothing to merge
  Fingerprint fingerprint;
  bool may_be_front_end;     // which it is if there are ranks beside it
  bool is_workless;          // a whole trace, in which nothing was recorded
  Error *objection;          // why it has no part: an error unless the piece is left out
  const char *summary_label; // of the summary file that it came from, or NULL
} Piece;

// Both return NULL on failure. `is_first` says that no trace came before this one in its input.
Piece *piece_of_trace(const Consumer *consumer, const Input *input, Trace *trace, bool is_first,
                      unsigned threads, Error *error);
Piece *piece_of_raw_tables(const Consumer *consumer, const Input *input, RawTables *raw_tables, Error *error);
// Takes its part away, for this reason.
void piece_object(Piece *piece, const Consumer *consumer, const Error *reason);
void piece_free(Piece *piece, const Consumer *consumer);
