// One side of a comparison: a summary, seen as a number of runs.
#pragma once

#include "base/notes.h"
#include "base/pattern.h"
#include "model/summary.h"

typedef enum {
  RUN_WALL,
  RUN_DEVICE_BUSY,
  RUN_SELF_CPU,
  RUN_SELF_DEVICE,
  RUN_LAUNCHES,
  RUN_SYNCS,
  RUN_COPIED_BYTES,
  RUN_PEAK_DEVICE_MEM, // these two are maxima, not sums
  RUN_PEAK_CPU_MEM,
} RunFigure;

// All zeros is no side at all.
typedef struct {
  const Summary *summary;
  SummarySource source;
  Vec(TraceFacts) runs;     // each with the sums of its traces
  Vec(uint32_t) positions;  // in `runs`, by Origin.run
  TraceFacts circumstances; // what all runs share: the rule for steps, a device, hardware, settings, shapes
  int64_t ranks;            // in a run; 0 if unknown
  bool is_cut;              // a row that it lacks is unknown, not zero
  double *row_weights;      // of a table's rows, since several tables are averaged
  Pool old_modules;         // the paths that the other side knows by other names
  Vec(char *) new_modules;  // those names
} RunSet;

// A whole side. A type that it has no steps of has no runs.
typedef struct {
  RunSet of_type[STEP_TYPE_COUNT];
} RunSets;

typedef struct {
  bool is_for_gate;            // so any sign of a broken or mismatched trace is an error
  bool ignores_steps;          // each run counts as one step
  const Pattern *step_pattern; // names the steps in a table; may have no text
} RunRules;

// The summary needs RECORDS_OF_STEPS, and must outlast the set. Free the set even if this fails.
bool run_set_init(RunSet *set, const Summary *summary, RunRules rules, Error *error);
// For a table that turns out to lack rows, so that its totals are unknown.
void run_set_take_as_cut(RunSet *set);
void run_set_free(RunSet *set);

// Per step; peaks as they are. NaN if not recorded.
double run_figure(const RunSet *set, size_t run, RunFigure figure);
double run_set_mean(const RunSet *set, RunFigure figure);

// The time of all the steps of a run, on average.
double run_set_time(const RunSet *set);
// Of any step of any rank. NaN if not recorded.
double run_set_lowest_peak(const RunSet *set, StepColumn peak);

// A module's path as the other side knows it. It may be NULL.
const char *run_set_module(const RunSet *set, const char *path);

// The type whose steps took the most time.
StepType run_sets_main_type(const RunSets *sets);

static inline RunSet *run_sets_main(RunSets *sets) {
  return &sets->of_type[run_sets_main_type(sets)];
}

size_t run_sets_count_runs(const RunSets *sets);
// For sentences, so never NULL.
const char *step_type_word(StepType type);

// Fails, saying why, unless the two were recorded alike. `what` names the second in the message.
bool check_recorded_alike(const RunSet *first, const RunSet *second, const char *what, Error *error);
// Makes both sides per step or neither. Fails where only one has steps and that is certain.
bool agree_on_steps(RunSet *before, RunSet *after, Notes *notes, Error *error);
