// Cuts a series of noisy measurements into stretches that each keep one level.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

// One figure in a row of baselines.
typedef struct {
  size_t count;
  double *logs;  // the mean logarithm of each baseline's runs
  double noise;  // how far one of those can stray, short of proof
  bool *is_blip; // it strayed further, and the next came back
} Levels;

// `values` has each baseline's runs in turn, and `runs` says how many.
Levels levels_of(const double *values, const size_t *runs, size_t count);
void levels_free(Levels *levels);

// The level that each baseline is on, as a logarithm. None differs by less than `least` from the last.
// The caller frees them.
double *levels_fit(Levels *levels, double least);
