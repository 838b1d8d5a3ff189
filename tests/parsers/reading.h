// Reads a file as tracecsv does, and lets a test look at each trace in it.
#pragma once

#include "parsers/readers.h"
#include "tests/support/shell.h"

typedef void TraceCheck(const Trace *trace, size_t index);

typedef struct {
  TraceCheck *check;
  size_t count;
} Checking;

static inline bool check_trace(void *context, Trace *trace, Error *error) {
  Checking *checking = context;
  checking->check(trace, checking->count++);
  return true;
}

// Returns how many traces there were.
static inline size_t check_traces(const char *path, TraceNeeds needs, TraceCheck *check) {
  Checking checking = {check};
  Input input = {.path = (char *)path};
  Error error;
  cr_assert(input_open(&input, NULL, &error) &&
                input_read(&input, &(Recipient){&needs, 2, check_trace, .context = &checking}, &error),
            "%s", error.message);
  input_close(&input);
  return checking.count;
}
