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

// The mean from `first` up to `end`, less the blips.
double levels_mean(const Levels *levels, size_t first, size_t end);
// Marks where a new level begins between `first` and `end`. None differs by less than `least` from the last.
void levels_cut(Levels *levels, size_t first, size_t end, double least, bool *begins_level);
