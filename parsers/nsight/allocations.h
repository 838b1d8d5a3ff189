// What --cuda-memory-usage records: each cudaMalloc and its like, not the tensors within them.
#pragma once

#include "parsers/builder/builder.h"

typedef struct {
  int64_t time, correlation, device, address;
  int64_t bytes; // negative for a free
  bool is_on_host;
} Allocation;

typedef Vec(Allocation) Allocations;

// Keeps a row of TABLE_ALLOCATIONS.
void allocations_add(Allocations *allocations, const int64_t *row);
// Adds one process's allocations, each on the thread of its call, which the builder must have by now.
void allocations_give(Allocations *allocations, int64_t pid, TraceBuilder *builder);
