// The dialect of JAX and TensorFlow, as JSON or as an XPlane. Its spans have no category: the names of their
// process and thread, and their args, say what they are.
#pragma once

#include "parsers/builder/builder.h"

// The args that only serve to place its spans.
#define XLA_ARGS \
  (ARG_BIT(ARG_STEP) | ARG_BIT(ARG_COPY_DETAILS) | ARG_BIT(ARG_FILL_DETAILS) | ARG_BIT(ARG_KERNEL_DETAILS))

// The names of an allocator's entries, which are written as spans but are instants.
#define XLA_ALLOCATION "MemoryAllocation"
#define XLA_FREE "MemoryDeallocation"

// Whether a process is named as XLA names its host and its devices.
bool xla_wrote(const Trace *trace);
// Whether a lane holds a device's work. A device's other lanes repeat that, and are left out.
bool xla_lane_is_work(const char *process_name, const char *thread_name);
// Gives each span that is more than an op its role.
void xla_place_spans(TraceBuilder *builder, Events *spans);
