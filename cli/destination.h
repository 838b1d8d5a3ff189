// Standard output, or a file that is replaced only once its new contents are whole.
#pragma once

#include "render/output.h"

typedef struct {
  Output output;
  const char *label;
  char *final_path; // NULL unless there is a temporary file to rename
  Buffer temporary_path;
} Destination;

// `path` is NULL for standard output. The check fails, before any work is done, if the output cannot be made.
bool destination_check(const char *path, Error *error);
// Fails on a name that promises a format which tracecsv never writes, such as an image.
bool destination_check_extension(const char *path, Error *error);
bool destination_open(Destination *destination, const char *path, Error *error);
// Writes the rest and puts the file in place.
bool destination_close(Destination *destination, Error *error);
