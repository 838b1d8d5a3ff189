// Reads inputs on several threads. Each trace is interpreted and reduced to a part on the thread that read
// it, and is then freed. Only the parts are merged one at a time, in the order of the inputs.
#pragma once

#include "pipeline/admission.h"
#include "pipeline/overwrite.h"

// One list of inputs on its way to one consumer. All zeros is empty.
typedef struct {
  InputList inputs;
  Consumer consumer;
  Census census;
  Admission admission; // these two last while it is read
  CaptureFiles captures;
} Intake;

// Finds the files that the paths stand for, or standard input if there are none.
bool intake_list(Intake *intake, const Strings *paths, const Request *request, Error *error);
// Opens the first input, so that its format is known.
bool intake_peek(Intake *intake, Error *error);
// Several intakes share the threads, as the two sides of a comparison do.
bool intakes_read(Intake *const *intakes, size_t count, const Request *request, Error *error);
// Puts what the intake has to say into the result, and frees it.
void intake_close(Intake *intake, Result *result);
