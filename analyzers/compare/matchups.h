// Pairs two sides' steps by type, since steps of different types are never averaged.
#pragma once

#include "analyzers/compare/run_set.h"

typedef struct {
  const RunSet *before, *after;
  const char *type; // NULL where the sides have only the one
} Matchup;

typedef struct {
  Matchup items[STEP_TYPE_COUNT]; // the type that took the most time comes first
  size_t count;
  const char *lost_type; // one that every run had before, and none has after; or NULL
} Matchups;

// Also makes the sides agree on whether they have steps, and on the names of their modules.
bool match_sides(RunSets *before, RunSets *after, Matchups *matchups, Notes *notes, Error *error);
