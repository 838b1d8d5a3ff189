// Joins the rows of two sides.
#pragma once

#include "base/error.h"
#include "base/notes.h"
#include "model/side.h"

typedef struct {
  RowKey key;
  const ViewRow *before, *after; // either may be NULL
} Pair;

typedef Vec(Pair) Pairs;

static inline double pair_change(const Side *before, const Side *after, Pair pair, Metric metric) {
  return side_row_mean(after, pair.after, metric) - side_row_mean(before, pair.before, metric);
}

#define LEAST_CHANGE_IN_CALLS 0.01 // a baseline rounds its calls

// Makes both sides per step or neither. Fails where only one has steps and that is certain.
bool agree_on_steps(Side *before, Side *after, Notes *notes, Error *error);

// Lists each row of either side once, in order of name. Where a side is a printed table, both sides' rows are
// first regrouped so that cut names and guessed kinds match. The caller frees the list.
Pairs pair_rows(Side *before, Side *after, ViewType view);

// For qsort, on anything that starts with a RowKey.
int compare_row_keys(const void *a, const void *b);
