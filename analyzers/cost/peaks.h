// The most that common GPUs can compute and move.
#pragma once

#include "analyzers/cost/dtypes.h"

#include <stdbool.h>

// 0 is unknown.
typedef struct {
  const char *gpu;                // NULL if it is not in the table
  double tflops[PRECISION_COUNT]; // dense
  double gbps;
} Peaks;

// By the name that a trace gives its GPU, which may be NULL. `tflops` and `gbps` override the table, unless
// 0.
Peaks peaks_of(const char *hardware, double tflops, double gbps);

// The nanoseconds that the arithmetic takes at the peak, or NaN. Its kernels took `time`, and their names may
// say that they compute fp32 as TF32.
double peak_time_of_kernels(const Peaks *peaks, Precision precision, double flops, bool is_tf32, double time);
// The same for the memory traffic.
double peak_memory_time(const Peaks *peaks, double bytes);
