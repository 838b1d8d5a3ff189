// Turns the paths that a user named into inputs to read. A folder stands for the traces in it.
#pragma once

#include "base/notes.h"
#include "parsers/formats.h"

typedef struct {
  char *path;
  const char *label;        // for messages
  size_t subfolder;         // 0 unless it was found in a subfolder of a named folder
  uint64_t size;            // 0 if unknown
  bool is_capture;          // it was found in capture_traces/ beside other traces, whose graphs it explains
  int64_t host, host_count; // its place among the hosts of a JAX or TensorFlow job; else 0
  Vec(char *) parts;        // more files of the same trace
  Source *source;           // once opened
  InputFormat format;
  Notes warnings; // once read: of files in an archive that were passed over
} Input;

// All zeros is empty.
typedef struct {
  unsigned threads; // for looking into a folder's files; 0 for one on each processor
  Vec(Input) inputs;
  size_t subfolders;
  Notes warnings; // of files in a folder that were passed over
} InputList;

// `path` may be "-" for standard input.
bool input_list_add(InputList *list, const char *path, Error *error);
void input_list_remove(InputList *list, size_t position);
void input_list_free(InputList *list);

// Opens the input and detects its format, unless that is done.
bool input_open(Input *input, atomic_uint_fast64_t *bytes_read, Error *error);
void input_close(Input *input);
