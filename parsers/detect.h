// Tells what an input is from its first bytes, never from its name.
#pragma once

#include "parsers/input/source.h"

typedef enum {
  INPUT_TRACE,
  INPUT_CSV,
  INPUT_TEXT, // may hold printed tables or graphs
} InputType;

typedef struct {
  InputType type;
  char delimiter; // of a CSV
  bool is_baseline;
  bool mentions_a_trace; // text with a trace somewhere in its start
  bool mentions_a_graph; // likewise
  bool is_other_json;    // set on failure: JSON of a known kind that is no trace
} InputFormat;

// Fails, saying what it is and what to do, on what tracecsv cannot read.
bool detect_format(Source *source, InputFormat *format, Error *error);
