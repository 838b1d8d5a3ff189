// A pretend GPU, on which the whole CUDA back end runs unchanged: its kernels are compiled as plain C++, and
// these files take the place of the runtime, cuBLASLt, cuDNN and CUPTI.
//
// It shows that the kernels compute the right things, and that the host's calls make sense as we read
// NVIDIA's documentation. It cannot show that NVIDIA's libraries agree, and says nothing of speed.
#pragma once

#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

// A rule of CUDA's that the back end must not break.
#define RULE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: broken: %s\n", __FILE__, __LINE__, #condition), abort()))

typedef void Work(void *arguments);

// Queues work on the one stream, or adds it to the graph being captured; the arguments are copied. Work runs
// as late as it may, so that a missing wait shows.
void enqueue(const char *call, CUpti_ActivityKind kind, Work *work, const void *arguments, size_t bytes);
void name_last_kernel(const char *name);
// Enqueues one of our kernels, whose name in the trace is that of the function.
void enqueue_own(const void *kernel, Work *work, const void *arguments, size_t bytes);

// Runs the work once for each thread, with these set.
void run_grid(dim3 grid, dim3 block, Work *thread, void *arguments);
extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
void wait_for_block(void);
float swap_in_warp(float value, unsigned lane_mask);

// For CUPTI. The first returns the call's correlation id.
uint32_t record_call(const char *name);
void record_work(CUpti_ActivityKind kind, const char *name, uint32_t correlation, uint64_t start,
                 uint64_t end);

#ifdef __cplusplus
}
#endif
