// One side of a comparison: a few figures for each run, and for each row in each run.
#pragma once

#include "base/pool.h"
#include "model/events.h"

typedef enum {
  METRIC_WALL,
  METRIC_SELF_CPU,
  METRIC_SELF_DEVICE,
  METRIC_CPU_TOTAL,
  METRIC_DEVICE_TOTAL,
  METRIC_MEMORY,
  METRIC_CALLS,
  METRIC_COUNT
} Metric;

// What the rows stand for. The gate's view is by name within annotation and module.
typedef enum {
  VIEW_NAME,
  VIEW_SHAPE,
  VIEW_KERNEL,
  VIEW_ANNOTATION,
  VIEW_MODULE,
  VIEW_FUNCTION,
  VIEW_STACK,
  VIEW_PLACED,
  VIEW_COUNT
} ViewType;

#define VIEW_BIT(view) (1U << (view))

extern const char *const METRIC_NAMES[METRIC_COUNT], *const VIEW_NAMES[VIEW_COUNT];

typedef enum {
  RUN_STEPS, // what the sums below, and the rows' figures, are divided by
  RUN_WALL,
  RUN_DEVICE_BUSY,
  RUN_SELF_CPU,
  RUN_SELF_DEVICE,
  RUN_LAUNCHES,
  RUN_SYNCS,
  RUN_COPIED_BYTES,
  RUN_PEAK_DEVICE_MEM, // these two are maxima, not sums
  RUN_PEAK_CPU_MEM,
  RUN_FIGURE_COUNT
} RunFigure;

typedef struct {
  int64_t value[RUN_FIGURE_COUNT]; // nanoseconds, counts and bytes, or BLANK
} Run;

typedef struct {
  double value[METRIC_COUNT]; // sums over the run; NaN where unknown
} Sample;

typedef struct {
  const char *name, *annotation, *module; // the last two only in VIEW_PLACED
  int64_t kind;                           // a Kind, or KIND_COUNT for a frame; wide, to leave no padding
} RowKey;

typedef struct {
  RowKey key;
  Vec(Sample) samples; // by run; a missing one is all zeros
} ViewRow;

typedef struct {
  bool is_present;
  unsigned metrics; // a bit for each that is recorded
  Vec(ViewRow) rows;
  Pool index;
} View;

typedef enum { FROM_TRACES, FROM_BASELINE, FROM_SUMMARY } SideSource;

// All zeros is an empty side.
typedef struct {
  SideSource source;
  Vec(Run) runs;
  View views[VIEW_COUNT];
  bool has_steps, has_device;
  bool is_cut;          // a row that it lacks is unknown, not zero
  const char *hardware; // NULL if unknown
  unsigned settings;
  int64_t ranks;
  Pool texts;
} Side;

// Both add what is not there yet. Text is copied.
Run *side_run(Side *side, size_t run);
ViewRow *side_row(Side *side, View *view, RowKey key);
Sample *view_row_sample(ViewRow *row, size_t run);

// Per step; peaks as they are. NaN if not recorded.
double side_run_figure(const Side *side, size_t run, RunFigure figure);
double side_mean_figure(const Side *side, RunFigure figure);
// Per step. `row` may be NULL, for one that the side lacks.
double side_row_figure(const Side *side, const ViewRow *row, size_t run, Metric metric);
double side_row_mean(const Side *side, const ViewRow *row, Metric metric);

// Adds up the rows of `from` that `rekey` gives one key. `rekey` gets and changes a copy of each.
void side_regroup(Side *side, const View *from, View *to, void (*rekey)(void *context, RowKey *key),
                  void *context);
// The row with a key from any side, or NULL.
const ViewRow *side_find_row(const Side *side, const View *view, RowKey key);
void view_free(View *view);
void side_free(Side *side);
