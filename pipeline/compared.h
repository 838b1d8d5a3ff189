// The inputs on one side of a comparison: traces, a baseline file, a printed table or a timings CSV.
#pragma once

#include "analyzers/compare/run_set.h"
#include "pipeline/summarizer.h"

// All zeros, with the rules and what to count in traces, before it is opened.
typedef struct {
  Summarizer summarizer;
  RunRules rules;
  bool needs_traces;
  RunSet runs;
} Compared;

// Finds the side's files, and what they are.
bool compared_open(Compared *side, const Strings *paths, const Request *request, Error *error);

static inline bool compared_open_one(Compared *side, const char *path, const Request *request, Error *error) {
  return compared_open(side, &(Strings){&path, 1, 1}, request, error);
}

// Whether the side is a printed table or a timings CSV, which hold all of a trace and not just its steps.
bool compared_is_table(const Compared *side);
// Reads one side or two, and finds their runs.
bool compared_read(Compared *sides, size_t count, const Request *request, Error *error);
void compared_close(Compared *sides, size_t count, Result *result);
