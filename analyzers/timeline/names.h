// What the names in a trace say. Each array is indexed by a string's id.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  size_t count;
  const char **label; // the name of the row: all steps share one
  bool *is_step;
  bool has_steps;
  bool has_several_processes; // on the host, so that a tid alone does not name a thread
} Names;

const Names *timeline_names(Timeline *timeline);

// For each of the trace's strings, whether `test` holds. The caller frees it.
bool *names_where(const Trace *trace, bool (*test)(const char *name));
bool trace_has_name(const Trace *trace, bool (*test)(const char *name));
