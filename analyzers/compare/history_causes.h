// What lies behind one change in a history.
#pragma once

#include "analyzers/compare/evidence.h"

// The baselines on each side of a change: from `first` up to `cut`, and from there up to `end`.
typedef struct {
  size_t first, cut, end;
} Stretches;

// `evidence` is of all the sides, or NULL. `change` is in nanoseconds or bytes. May add nothing.
void add_history_cause(const RunSet *const *sides, const Evidence *evidence, Stretches around, bool is_memory,
                       double change, Buffer *out);
