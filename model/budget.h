// A bound on a figure, which must hold in every step.
#pragma once

#include "model/table.h"

typedef struct {
  const char *text; // as the user wrote it
  const char *name; // of a row of timings; NULL for a column of steps
  const char *column;
  const char *bound; // a number, perhaps with a unit
  bool is_upper, allows_equal;
} Budget;

// All zeros is none.
typedef struct {
  Vec(Budget) list;
  Arena texts;
} Budgets;
