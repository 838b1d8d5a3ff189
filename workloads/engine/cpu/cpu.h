// The CPU back end. Its kernels are compiled once for each instruction set, and it takes the best at run
// time.
#pragma once

#include "base/number.h"
#include "workloads/engine/backend.h"
#include "workloads/engine/cpu/multiplier.h"
#include "workloads/engine/cpu/team.h"

#include <math.h>

// Memory that a kernel works in, aligned for any vector. It grows and is kept.
typedef struct {
  float *data;
  size_t floats;
} Scratch;

// What the shares with one number use. It stays in the cache of the core that runs them.
typedef struct {
  Scratch scratch;
  Multiplier *multiplier;
} ShareResources;

typedef struct {
  Backend backend;
  char name[64];
  int threads;
  Team *team;
  ShareResources *resources; // one for each thread
  Scratch common_scratch;
  size_t allocated, capacity;
} CpuBackend;

// Each further thread costs the caller about as much as this many simple operations. The time of an op,
// work / threads + threads * COST_OF_A_THREAD, is least at a square root.
enum { COST_OF_A_THREAD = 20000 };

static inline int threads_for(const Backend *backend, int64_t work) {
  int64_t best = (int64_t)sqrt((double)work / COST_OF_A_THREAD);
  return (int)max_i64(min_i64(best, ((const CpuBackend *)backend)->threads), 1);
}

static inline const ShareResources *resources_of(const Backend *backend, Share share) {
  return &((const CpuBackend *)backend)->resources[share.number];
}

// Runs the task over [0, count), in as many shares as threads_for gives for the work.
static inline void share_out(Backend *backend, int64_t work, int64_t count, Task *task, const void *context) {
  team_run(((CpuBackend *)backend)->team, threads_for(backend, work), count, task, context);
}

void cpu_kernels_portable(Backend *backend), cpu_kernels_avx2(Backend *backend),
    cpu_kernels_avx512(Backend *backend);
