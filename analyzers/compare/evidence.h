// The quiet times of the runs of several sides, and how slow the machine was in each run. Every array of
// times has the first side's runs, then the second's, and so on, and is for one step.
#pragma once

#include "analyzers/compare/run_set.h"

// Ways to look at a row's quiet time.
typedef enum {
  LENS_CALIBRATED, // divided by the run's slowness
  LENS_BY_KIN,     // the same; but reshaped work goes by the unchanged calls of its own op, if it can
  LENS_PERIODIC,   // calibrated, with the costs that come every few steps
  LENS_COUNT
} Lens;

typedef struct {
  RowKey key;
  bool is_reshaped; // its calls or shapes differ between the sides
  bool is_control;  // it is the same work in all runs, so it measures the machine
  double share;     // of a step
  double *quiet, *periodic;
  double *kin_slowness; // or NULL
} EvidenceRow;

// All zeros is none.
typedef struct {
  size_t run_count;
  Vec(EvidenceRow) rows;
  double *small_rows, *quiet; // the second is the whole step
  double *slowness;           // a factor near 1
  bool is_calibrated;
  Pool texts;
} Evidence;

// False if a side has no quiet times, or if their runs differ too much in length. Free the result even then.
bool evidence_of(const RunSet *const *sides, size_t side_count, Evidence *evidence, Notes *notes);
// Slowness that goes with one of two sides is the change's doing, and not the machine's. If it has so small a
// p value, every run's slowness is taken to be 1.
void evidence_check_calibration(Evidence *evidence, size_t runs_before, double significance);
void evidence_free(Evidence *evidence);

typedef struct {
  RowKey key;
  bool is_reshaped; // in part
  bool is_special;  // the lens shows it otherwise than LENS_CALIBRATED does
  double *times;
} TimedRow;

typedef Vec(TimedRow) TimedRows;

// Adds up the rows by name, or by name within annotation and module.
TimedRows evidence_rows(const Evidence *evidence, Lens lens, bool by_place);
void timed_rows_free(TimedRows *rows);
// The caller frees the results of these two.
double *evidence_calibrated_step(const Evidence *evidence);
// All the reshaped rows together. NULL if there are none.
double *evidence_reshaped_work(const Evidence *evidence, Lens lens);
