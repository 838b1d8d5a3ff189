// The spread of one row's calls.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  int64_t min, median, p95, p99, max, stddev;
} Spread;

// Reorders the values, of which there must be some. Percentiles interpolate between neighbours, and the
// deviation is the sample's (blank for one value), as in pandas.
Spread spread_of(int64_t *values, size_t count);
