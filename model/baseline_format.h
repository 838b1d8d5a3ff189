// The layout of a baseline file, for its writer and its reader. docs/gate.md describes it for users, whose
// stored files every later release must read: change it only under a new version.
#pragma once

#include "model/side.h"
#include "model/table.h"

enum { BASELINE_VERSION = 1 };

// The metrics after wall follow BASELINE_VALUE in their own order.
enum {
  BASELINE_SECTION,
  BASELINE_NAME,
  BASELINE_KIND,
  BASELINE_ANNOTATION,
  BASELINE_MODULE,
  BASELINE_VALUE,
  BASELINE_COLUMN_COUNT = BASELINE_VALUE + METRIC_COUNT
};

static const Column BASELINE_COLUMNS[BASELINE_COLUMN_COUNT] = {
    {"section", COLUMN_TEXT, SHOWN},
    {"name", COLUMN_TEXT, SHOWN},
    {"kind", COLUMN_TEXT, SHOWN},
    {"annotation", COLUMN_TEXT, SHOWN},
    {"module", COLUMN_TEXT, SHOWN},
    {"value", COLUMN_TEXT, SHOWN},
    {"self_cpu_us", COLUMN_COUNT, SHOWN},
    {"self_device_us", COLUMN_COUNT, SHOWN},
    {"cpu_total_us", COLUMN_COUNT, SHOWN},
    {"device_total_us", COLUMN_COUNT, SHOWN},
    {"memory_bytes", COLUMN_INTEGER, SHOWN},
    {"calls", COLUMN_COUNT, SHOWN},
};

static const char *const BASELINE_RUN_FIGURES[RUN_FIGURE_COUNT] = {
    "steps",    "wall_ns", "device_busy_ns", "self_cpu_ns",           "self_device_ns",
    "launches", "syncs",   "copied_bytes",   "peak_device_mem_bytes", "peak_cpu_mem_bytes"};

enum {
  BASELINE_VIEWS =
      VIEW_BIT(VIEW_PLACED) | VIEW_BIT(VIEW_KERNEL) | VIEW_BIT(VIEW_ANNOTATION) | VIEW_BIT(VIEW_MODULE)
};
