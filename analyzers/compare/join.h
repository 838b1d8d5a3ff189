// The rows of two sides, side by side, each with its figures in the runs that have it.
#pragma once

#include "analyzers/compare/run_set.h"
#include "analyzers/compare/view.h"

#define DEVICE_IDLE_ROW "(device idle)"

typedef enum {
  METRIC_WALL,
  METRIC_SELF_CPU,
  METRIC_SELF_DEVICE,
  METRIC_CPU_TOTAL,
  METRIC_DEVICE_TOTAL,
  METRIC_MEMORY,
  METRIC_CALLS,
  METRIC_QUIET,
  METRIC_PERIODIC,
  METRIC_COUNT
} Metric;

#define METRIC_BIT(metric) (1U << (metric))

extern const char *const METRIC_NAMES[METRIC_COUNT];

typedef struct {
  uint32_t run;
  double value[METRIC_COUNT]; // sums over the run
} Sample;

// One row on one side.
typedef struct {
  const RunSet *side;
  bool is_listed;
  Vec(Sample) samples;             // in order of run
  double every_step[METRIC_COUNT]; // what a baseline keeps only as a mean
} Series;

double sample_per_step(const Series *series, const Sample *sample, Metric metric);
// Per step, over all of the side's runs. NaN where a cut table lacks the row.
double series_mean(const Series *series, Metric metric);
// The same for each run.
void series_by_run(const Series *series, Metric metric, double *values);

enum { BEFORE, AFTER };

typedef struct {
  RowKey key; // a frame's kind is KIND_COUNT, but for an annotation's
  Series sides[2];
} Pair;

static inline double pair_change(const Pair *pair, Metric metric) {
  return series_mean(&pair->sides[AFTER], metric) - series_mean(&pair->sides[BEFORE], metric);
}

#define LEAST_CHANGE_IN_CALLS 0.01 // a baseline rounds its calls

typedef struct {
  Vec(Pair) pairs;     // in order of name
  bool is_present[2];  // whether the side can be split that way
  unsigned metrics[2]; // the METRIC_BITs that each side records
  Pool texts;
} Join;

// `after` may be NULL. Where a side is a printed table, cut names and guessed kinds are made to match.
void join_sides(Join *join, const View *view, const RunSet *before, const RunSet *after);
// The pair with this key, or NULL.
const Pair *join_find(const Join *join, const RowKey *key);
void join_free(Join *join);
