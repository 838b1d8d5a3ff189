// A stint is a series of selected steps that follow each other without a break. Each is replayed on its own,
// from the state that was recorded at its start.
#pragma once

#include "analyzers/timeline/timeline.h"

typedef struct {
  size_t first, last; // positions among the steps
  int64_t start, end; // of their windows
} Stint;

// Gives the next stint. Start with `*next_step` at 0.
bool next_stint(Timeline *timeline, size_t *next_step, Stint *stint);
