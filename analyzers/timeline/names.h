// What the names in a trace say. Each array is indexed by a string's id.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct Names {
  size_t count;
  const char **label; // the name of the row: all steps share one
  uint32_t *row_name; // equal for the names that share a label
  bool *is_step;
  bool has_steps;
} Names;

const Names *timeline_names(Timeline *timeline);

// Whether a runtime call blocks the host until the device is done.
bool name_is_sync(const char *name);
bool name_is_communication(const char *name);
// For each of the trace's strings, whether `test` holds. The caller frees it.
bool *names_where(const Trace *trace, bool (*test)(const char *name));
