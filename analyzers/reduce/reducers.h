// The parts of reduce_trace. Each fills one breakdown or one table of records, and may run beside the others.
#pragma once

#include "analyzers/reduce/row_finder.h"
#include "model/summary.h"

typedef bool CountRows(RowFinder *finder, Error *error);
CountRows count_events, count_kernels, count_costs, count_frames, count_path, count_gaps;

// These also fill in the facts that go with their records.
typedef void AddRecords(Timeline *timeline, Summary *summary);
AddRecords add_step_records, add_device_records, add_collective_records, add_holder_records,
    add_level_records, add_gap_records, add_forecast_records, add_sample_records, add_outline_records;

typedef void AddNeeds(TraceNeeds *needs);
AddNeeds step_records_needs, collective_records_needs, holder_records_needs, level_records_needs,
    culprit_records_needs, sample_records_needs;
