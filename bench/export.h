// --save and --onnx: a workload's model, with its weights as they now are.
#pragma once

#include "base/notes.h"
#include "bench/bench_options.h"

// Fails, before any training is done, if there is nowhere to write.
bool export_check(const BenchOptions *options, Error *error);
// Fills an empty model, in eval mode and in fp32. `warnings` may be NULL.
void export_trace(TracedModel *model, Job *job, Notes *warnings);
// Writes what the options ask for, which may be nothing.
bool export_model(Job *job, const BenchOptions *options, bool is_optimized, Error *error);
