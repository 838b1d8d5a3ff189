// Turns CUPTI's records into the profiler's events, named as PyTorch names them. It calls nothing in CUDA.
#pragma once

#include "base/memory.h"

#include <cupti.h>

typedef Vec(const CUpti_Activity *) ActivityRecords;
// The name that CUPTI has for a runtime or driver call, such as "cudaLaunchKernel_v7000".
typedef const char *CallNamer(const CUpti_ActivityAPI *call);

// The records of different threads and kinds may be in any order. Device work that has no times counts as
// dropped.
void add_activity_events(const ActivityRecords *records, CallNamer *name_of_call);
