// The figures that a row of a breakdown can hold.
#pragma once

#include "model/table.h"

typedef enum {
  FIGURE_CALLS,
  FIGURE_SELF_CPU,
  FIGURE_CPU_TOTAL,
  FIGURE_CPU_AVG,
  FIGURE_SELF_CPU_PCT,
  FIGURE_SELF_DEVICE,
  FIGURE_DEVICE_TOTAL,
  FIGURE_DEVICE_AVG,
  FIGURE_SELF_DEVICE_PCT,
  FIGURE_SELF_CPU_MEM,
  FIGURE_CPU_MEM,
  FIGURE_SELF_DEVICE_MEM,
  FIGURE_DEVICE_MEM,
  FIGURE_WALL,
  FIGURE_MIN,
  FIGURE_MEDIAN,
  FIGURE_P95,
  FIGURE_MAX,
  FIGURE_STDDEV,
  TIMINGS_FIGURE_COUNT,                       // timings.csv has no column for the rest
  FIGURE_BACKWARD_CPU = TIMINGS_FIGURE_COUNT, // these three are totals of a stack
  FIGURE_BACKWARD_DEVICE,
  FIGURE_WALL_TOTAL,
  FIGURE_COPIED_BYTES,
  FIGURE_LAUNCH_DELAY,
  FIGURE_QUIET,    // wall time, had each call always taken its least
  FIGURE_PERIODIC, // what calls take beyond that in every n-th step
  FIGURE_COUNT
} Figure;

#define FIGURE_BIT(figure) (1U << (figure))
#define FLOPS_BIT FIGURE_BIT(FIGURE_COUNT)

// Each figure is in the unit of its column's type.
extern const Column FIGURE_COLUMNS[FIGURE_COUNT];

// What a frame of a stack holds together with the frames under it.
enum { STACK_TOTAL_COUNT = 5 };
extern const Figure STACK_TOTALS[STACK_TOTAL_COUNT];

// Adds figures of which either may be NaN, as add_recorded does for blanks.
static inline void add_known(double *sum, double amount) {
  if (!isnan(amount))
    *sum = isnan(*sum) ? amount : *sum + amount;
}

// Whether the figure is a sum over calls.
bool figure_adds_up(Figure figure);
// The column for an attribute of PyTorch's averages, such as self_cuda_time_total, or NULL.
const char *column_for_torch_attribute(Slice attribute);
