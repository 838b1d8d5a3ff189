// The lines of a log that may belong to a table or a graph, without colour codes.
#pragma once

#include "parsers/input/source.h"

typedef struct {
  Slice text;
  uint64_t number;
  bool is_unterminated; // the input ends here, perhaps early
} LogLine;

typedef struct {
  // While `wants_every_line` is false, only lines that hold this are passed on, which is far quicker.
  const char *landmark;
  bool wants_every_line;
  bool (*take_line)(void *context, LogLine line, Error *error);
  void *context;
  uint64_t bytes_read;
} LogReader;

bool log_read_lines(LogReader *reader, Source *source, Error *error);
bool log_read_text(LogReader *reader, Slice text, Error *error);

// How well a line's start fits the prefix that a logger put before a table's header: 0 if it has another
// form, and higher the more of its numbers agree, a rank counting for more than a time. `length` gets the
// length of the line's own prefix.
unsigned log_prefix_fit(const char *prefix, Slice line, size_t *length);
