// The chosen part of some traces, on its way into one small file.
#pragma once

#include "model/trace.h"

// In a file of several ranks, each pid starts with this, the rank and "] ".
#define RANK_LABEL "[RANK "

// All zeros is empty.
typedef struct {
  Vec(Trace) traces;                      // one for each rank
  const char *arg_keys[ARG_FIRST_CUSTOM]; // PyTorch's
} Excerpt;

void excerpt_free(Excerpt *excerpt);

// Starts `copy` with all that `trace` holds but its events.
void trace_copy_metadata(Trace *copy, const Trace *trace);
// Adds a row of one of `trace`'s tables to the same table of such a copy, and returns that table.
Events *trace_copy_event(Trace *copy, const Trace *trace, const Events *table, size_t row);
