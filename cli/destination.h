// Standard output, or a file that is replaced only once its new contents are whole.
#pragma once

#include "cli/options.h"
#include "parsers/input_list.h"
#include "render/output.h"

typedef struct {
  Output output;
  const char *label;
  char *final_path; // NULL unless there is a temporary file to rename
} Destination;

// Fails, before any work is done, if the output cannot be made or is one of the inputs.
bool destination_check(const Options *options, const InputList *inputs, Error *error);
bool destination_open(Destination *destination, const Options *options, Error *error);
// Writes the rest and puts the file in place.
bool destination_close(Destination *destination, Error *error);
// Removes the temporary file, if there is one. Safe in a signal handler.
void destination_abandon(void);
