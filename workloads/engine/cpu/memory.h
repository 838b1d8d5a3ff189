// The CPU back end's memory, which is refused once the machine or the container has no more.
#pragma once

#include "workloads/engine/backend.h"

size_t cpu_available_memory(void);
void *cpu_allocate(Backend *backend, size_t bytes);
void cpu_release(Backend *backend, void *data, size_t bytes);
// Makes each of so many shares' scratch memory hold at least that many floats.
void cpu_reserve_scratch(Backend *backend, int64_t shares, int64_t floats);
// Scratch memory that all shares may use.
float *cpu_common_scratch(Backend *backend, int64_t floats);
