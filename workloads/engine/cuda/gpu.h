// What the parts of the CUDA back end share. All work goes to one stream of the first visible device.
#pragma once

#include "workloads/engine/engine.h"

#include <cuda_runtime_api.h>

enum { WORKSPACE_BYTES = 32 << 20 };

typedef struct {
  Backend backend;
  cudaStream_t stream;
  void *workspace;   // for whichever of cuBLASLt and cuDNN is running
  void *blocks_done; // for kernels that advance a counter

  struct Staging *staging;
  struct Products *products;
  struct FusedAttention *fused_attention; // NULL until it is needed
  Vec(cudaGraphExec_t) graphs;
  Buffer name, properties;
} Gpu;

static inline Gpu *gpu_of(Backend *backend) {
  return (Gpu *)backend;
}

// A kernel's fault surfaces in some later call, so the call that is named may be innocent.
static inline void check_cuda(cudaError_t status, const char *call) {
  if (status != cudaSuccess)
    engine_fail("CUDA: %s, in %s", cudaGetErrorString(status), call);
}

#define CUDA(call) check_cuda(call, #call)

// Whether the call gave the one error that its caller handles. Any other is a failure.
static inline bool is_expected(cudaError_t status, cudaError_t expected, const char *call) {
  if (status == expected)
    cudaGetLastError(); // clears it, or a library would take it for its own
  else
    check_cuda(status, call);
  return status == expected;
}

// The greatest power of two, up to `most`, that divides the address.
static inline uint32_t alignment_of(const void *data, uint32_t most) {
  uintptr_t bits = (uintptr_t)data | most;
  return (uint32_t)(bits & -bits);
}
