// A long sum with a small result, such as a weight's gradient over a batch. Each thread adds up some of the
// terms: those that it has just worked out, and so has in its cache.
#pragma once

#include "workloads/engine/cpu/cpu.h"

// Sets `sums` to the sums of the share's terms.
typedef void SumTask(const void *context, Share share, float *sums);

// Like share_out, over `terms`. Sets the fp32 tensor `out`, which must be contiguous.
void share_sum(Backend *backend, int64_t work, int64_t terms, SumTask *task, const void *context,
               Tensor *out);
