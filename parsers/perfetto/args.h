// The args of an event, which Perfetto calls debug annotations. They read as they would from JSON.
#pragma once

#include "parsers/perfetto/sequences.h"

typedef struct {
  const Sequences *sequences;
  TraceBuilder *builder;
  Buffer json, text;
} ArgReader;

// Goes on to an event's next arg, and gives its key.
bool next_arg(const ArgReader *reader, Field *arg, Slice *key);
// BLANK if it is no number.
int64_t arg_integer(ArgReader *reader, const Field *arg);
// It lasts until the reader is used again.
Slice arg_text(ArgReader *reader, const Field *arg);
void arg_reader_free(ArgReader *reader);
