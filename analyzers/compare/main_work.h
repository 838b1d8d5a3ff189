// The rows that hold nearly all of a side's quiet time, split by their shapes. A baseline keeps just these.
#pragma once

#include "analyzers/compare/join.h"

// Times are for a step, by run, in nanoseconds that are a whole number of units.
typedef struct {
  RowKey key;  // its shapes are a digest
  double size; // the mean of both times together
  double calls;
  double *quiet, *periodic;
} WorkRow;

// All zeros is none.
typedef struct {
  Vec(WorkRow) rows;
  double *small_rows; // the quiet time of all the others
  double least_size, unit;
  Join join; // has the rows' text
} MainWork;

// False if the side has no quiet times. Free the result even then.
bool main_work_of(const RunSet *side, MainWork *work);
void main_work_free(MainWork *work);
