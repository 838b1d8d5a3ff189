// The inputs on one side of a comparison: traces, a baseline file, a printed table or a timings CSV.
#pragma once

#include "analyzers/compare/gate.h"
#include "pipeline/summarizer.h"

// All zeros, with the rules and what to count in traces, before it is opened.
typedef struct {
  Summarizer summarizer;
  RunRules rules;
  bool needs_traces;
  RunSets runs;
  Pattern step_name; // of a baseline, for the sides beside it
} Compared;

// Asks for what a verdict needs.
void compared_plan_for_gate(Compared *side);
// Finds the side's files, and what they are.
bool compared_open(Compared *side, const Strings *paths, const Request *request, Error *error);

static inline bool compared_open_one(Compared *side, const char *path, const Request *request, Error *error) {
  return compared_open(side, &(Strings){&path, 1, 1}, request, error);
}

// Whether the side is a printed table or a timings CSV, which hold all of a trace and not just its steps.
bool compared_is_table(const Compared *side);
// Reads the sides, and finds their runs. Traces get their steps the way that a baseline among them got its.
bool compared_read(Compared *sides, size_t count, const Request *request, Error *error);
void compared_close(Compared *sides, size_t count, Result *result);

// With the request's threshold, and both checks.
GateRules default_gate_rules(const Request *request);
// The gate's verdict, and the change in the steps that took the most time. Sides that the gate will not
// judge, such as those of two machines, are still compared, and a note says why there is no verdict.
bool compared_judge_and_diff(Compared sides[2], const Request *request, Report *verdict, Report *change,
                             Notes *notes, Error *error);
