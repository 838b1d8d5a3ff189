// Tells a diff's changes from the noise between runs, by the gate's evidence.
#pragma once

#include "analyzers/compare/evidence.h"
#include "analyzers/compare/growth.h"
#include "analyzers/compare/matchups.h"

// All zeros knows nothing.
typedef struct {
  bool has_quiet_times;
  Growth quiet_step; // calibrated
  Pool names;
  Vec(Growth) quiet_rows; // by name
} Noise;

// Needs two runs a side.
void noise_init(Noise *noise, Matchup sides);
// NULL for a row that is too small to have a quiet time of its own.
const Growth *noise_quiet_row(const Noise *noise, const char *name);
void noise_free(Noise *noise);
