// The profiler's source of kernels, copies, memsets and CUDA calls: CUPTI's activity records. Where CUPTI is
// missing or not permitted, it says so once, and the trace has only the host's side.
#pragma once

#include "workloads/engine/profiler/traceprof.h"

TraceprofDevice activity_source(const char *properties);
