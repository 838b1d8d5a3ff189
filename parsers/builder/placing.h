// What a profiler's events mean where that depends on the trace as a whole. These passes change the role in a
// row's `kind`; the builder then moves the row.
#pragma once

#include "parsers/builder/builder.h"

// Decides `is_pytorch`, and gives each span of `builder->unknown` a role.
void place_unknown_spans(TraceBuilder *builder);
// Tells copies and waits from kernels by name, for the devices whose profilers file them alike.
void classify_device_work(TraceBuilder *builder);
// Gives a copy with no size the one on its launch, as ROCm records it.
void size_copies(TraceBuilder *builder);
