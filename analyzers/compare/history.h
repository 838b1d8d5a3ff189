// tracecsv history: the lasting changes in a row of baselines, with their causes.
#pragma once

#include "analyzers/compare/run_set.h"
#include "model/report.h"

typedef struct {
  const char *file;
  const RunSets *runs;
} HistoryEntry;

// Fills an empty table with the changes of at least `threshold`, which is 0.01 for 1%. The report gets a
// headline, notes, and a section with the chart's points.
void history_of(const HistoryEntry *entries, size_t count, double threshold, Table *changes, Report *report);
