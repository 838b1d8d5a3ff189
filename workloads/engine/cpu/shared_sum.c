#include "workloads/engine/cpu/shared_sum.h"

#include "workloads/engine/cpu/memory.h"

typedef struct {
  const CpuBackend *cpu;
  SumTask *task;
  const void *context;
  float *total;
} SharedSum;

static float *sums_of(const SharedSum *sum, int share) {
  return share == 0 ? sum->total : sum->cpu->resources[share].scratch.data;
}

static void sum_share(const void *context, Share share) {
  const SharedSum *sum = context;
  sum->task(sum->context, share, sums_of(sum, share.number));
}

void share_sum(Backend *backend, int64_t work, int64_t terms, SumTask *task, const void *context,
               Tensor *out) {
  int64_t shares = min_i64(threads_for(backend, work), terms), count = element_count(out);
  SharedSum sum = {(CpuBackend *)backend, task, context, out->data};
  cpu_reserve_scratch(backend, shares, count);
  share_out(backend, work, terms, sum_share, &sum);
  for (int share = 1; share < shares; share++) {
    const float *partial = sums_of(&sum, share);
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
      sum.total[i] += partial[i];
  }
}
