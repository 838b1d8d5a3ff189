// Finds the captures of CUDA graphs that other files hold, for the traces that replay them.
#pragma once

#include "analyzers/timeline/graphs/captures.h"
#include "base/choices.h"
#include "parsers/input_list.h"

typedef struct {
  Captures captures;
  const InputList *inputs;
  TraceNeeds needs;
  unsigned threads;
  pthread_mutex_t lock;
  bool is_settled; // no more files need a look
} CaptureFiles;

// Reads the files that the user named, and those inputs that are captures by their name or folder. These are
// set-up and no runs, so they leave the list. Free the result even if this fails.
bool capture_files_read(CaptureFiles *files, const Strings *named, InputList *inputs, const TraceNeeds *needs,
                        unsigned threads, Error *error);
// The captures for a trace of `input`. If it replays graphs and none is known, its neighbours are searched,
// once.
const Captures *capture_files_for(CaptureFiles *files, const Input *input, const Trace *trace);
void capture_files_free(CaptureFiles *files);
