// The table of readers. An input's first bytes choose its row, never its name.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

typedef enum {
  INPUT_TRACE,
  INPUT_CSV,
  INPUT_TEXT, // may hold printed tables or graphs
} InputType;

typedef struct {
  const char *name;
  // `head` is the first 2 KiB or so and, if no reader knows those, the first 64 KiB. A NUL follows it.
  bool (*recognizes)(Slice head);
  // A row has one of these two. The source is at its start. The trace is handed over afterwards.
  bool (*read_trace)(Source *source, TraceBuilder *builder, Error *error);
  bool (*read_raw_tables)(Source *source, RawTables *raw_tables, Error *error);
  // For a format that the head cannot tell from its kin. The source is seekable.
  bool (*confirms)(Source *source);
  InputType type;
  // Its test fits other files too. It is tried last, and makes no file in a folder count as a trace.
  bool is_guess;
  // It has no timings, so it counts in a folder only if that has no other trace.
  bool holds_only_memory;
} Reader;

typedef struct {
  const Reader *reader;
  InputType type;
  bool is_baseline, is_summary;
  bool is_other_json; // set on failure: JSON of a known kind that is no trace
} InputFormat;

// Fails, saying what it is and what to do, on what tracecsv cannot read.
bool detect_format(Source *source, InputFormat *format, Error *error);
