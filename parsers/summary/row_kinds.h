// PyTorch's table does not say what its rows are, so this works it out from their names and figures.
#pragma once

#include "model/breakdown.h"

typedef struct {
  RowKey key;
  int64_t figures[FIGURE_COUNT];
  double flops;
  bool is_dropped; // it repeats time that other rows hold
} TimingsRow;

// Sets each row's kind, and blanks the figures that do not apply to it.
void infer_row_kinds(TimingsRow *rows, size_t count);
