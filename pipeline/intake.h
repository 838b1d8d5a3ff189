// Reads inputs on several threads. Each trace is interpreted and reduced to a part on the thread that read
// it, and is then freed. Only the parts are merged one at a time, in the order of the inputs.
#pragma once

#include "parsers/summary/sheet.h"
#include "pipeline/census.h"

typedef struct {
  TraceNeeds needs;
  TimelineOptions timeline;
  bool needs_steps; // so a trace that marks none deserves a note

  size_t part_size; // a part starts as zeros
  // These two run on any thread, and may only read the context. The second is NULL if only traces will do.
  bool (*reduce_trace)(const void *context, Timeline *timeline, void *part, Error *error);
  bool (*reduce_sheets)(const void *context, Sheets *sheets, void *part, Error *error);
  bool (*merge)(void *context, void *part, Origin origin, Error *error);
  void (*release)(void *part); // whether it was merged or not
  void *context;
} Consumer;

// One list of inputs on its way to one consumer. All zeros is empty.
typedef struct {
  InputList inputs;
  Consumer consumer;
  Census census;
} Intake;

// Finds the files that the paths stand for, or standard input if there are none.
bool intake_list(Intake *intake, const Strings *paths, const Request *request, Error *error);
// Opens the first input, so that its format is known.
bool intake_peek(Intake *intake, Error *error);
// Several intakes share the threads, as the two sides of a comparison do.
bool intakes_read(Intake *const *intakes, size_t count, const Request *request, Error *error);
// Puts what the intake has to say into the result, and frees it.
void intake_close(Intake *intake, Result *result);

// Fails if writing the request's output would destroy this file.
bool check_not_output(const char *path, const Request *request, Error *error);
