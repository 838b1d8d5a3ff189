// How much of its peaks a device reached, from a breakdown of ROWS_OF_COSTS.
#pragma once

#include "analyzers/cost/peaks.h"
#include "analyzers/tables/tables.h"

// The peaks that the query gives, else those of the GPU that all traces with a device name. Notes say which.
Peaks utilization_peaks(const Tabulation *job);

// On the device, if the trace has one.
int64_t cost_row_time(const Row *row);
// The nanoseconds that a row's arithmetic takes at the peak of its dtype, or NaN. The breakdown is BY_DTYPE.
double cost_row_compute_time(const Breakdown *costs, size_t position, const Peaks *peaks);
// Says how much of the time has no formula.
void note_unknown_costs(const Breakdown *costs, Notes *notes);

// For each of a step's devices, on average. NaN where unknown.
typedef struct {
  double flops;
  double time_at_peak; // in nanoseconds: over the step's wall time, this is its MFU
} StepCost;

// Adds what step_costs needs, as the plan's next breakdown.
void plan_step_costs(Plan *plan);
// One for each of the summary's RECORDS_OF_STEPS. The caller frees them.
StepCost *step_costs(const Tabulation *job, const Breakdown *costs);
