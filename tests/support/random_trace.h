// Seeded random traces, and the many ways to write one down.
#pragma once

#include "base/text.h"

#include <jansson.h>

typedef struct {
  uint64_t state;
} Random;

uint64_t random_below(Random *random, uint64_t limit);
double random_normal(Random *random);

// Steps of nested ops in Python frames, with launches, overlapping kernels, backward work on a second thread
// and awkward names. A new reference.
json_t *random_trace(Random *random, int steps);

enum { LAYOUT_COUNT = 7 };

// Each layout has its own spacing, key order and way to write a stamp. The caller frees the text.
char *trace_as_text(const json_t *trace, int layout, Random *random);
