// The layout of a baseline file, for its writer and its reader. docs/gate.md describes it for users, whose
// stored files every later release must read: change it only under a new version.
#pragma once

#include "model/summary.h"

enum { BASELINE_VERSION = 2 };

// The row that stands for all those too small to keep their own quiet times.
#define SMALL_ROWS "(small rows)"

enum {
  BASELINE_SECTION,
  BASELINE_NAME,
  BASELINE_KIND,
  BASELINE_VALUE,
  BASELINE_SELF_CPU,
  BASELINE_SELF_DEVICE,
  BASELINE_CPU_TOTAL,
  BASELINE_DEVICE_TOTAL,
  BASELINE_MEMORY,
  BASELINE_CALLS,
  BASELINE_QUIET_TIMES,
  BASELINE_COLUMN_COUNT
};

extern const Column BASELINE_COLUMNS[BASELINE_COLUMN_COUNT];

// Each section is a breakdown. A row's wall time is kept for each run, and the rest only as a mean for a
// step: that is read into a row that has no run.
typedef struct {
  const char *name;
  Grouping grouping;
} BaselineSection;

enum { BASELINE_ROWS = 0, BASELINE_QUIET = 4, BASELINE_SECTION_COUNT };
extern const BaselineSection BASELINE_SECTIONS[BASELINE_SECTION_COUNT];

enum { BASELINE_RUN_FIGURE_COUNT = 12 };
extern const char *const BASELINE_RUN_FIGURES[BASELINE_RUN_FIGURE_COUNT];
// Where a run's facts keep one of those.
int64_t *baseline_run_figure(TraceFacts *run, size_t figure);

typedef struct {
  const char *name;
  StepColumn column;
} BaselinePeak;

extern const BaselinePeak BASELINE_LOWEST_PEAKS[2];
