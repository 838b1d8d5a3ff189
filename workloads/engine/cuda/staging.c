#include "workloads/engine/cuda/staging.h"

enum { SLOTS = 64, SLOT_BYTES = 512 << 10 };

typedef struct Staging {
  void *pinned;
  cudaEvent_t copied[SLOTS]; // one that was never recorded counts as complete
  size_t next;
} Staging;

void staging_open(Gpu *gpu) {
  Staging *staging = gpu->staging = NEW_ZEROED(Staging, 1);
  CUDA(cudaMallocHost(&staging->pinned, (size_t)SLOTS * SLOT_BYTES));
  for (size_t slot = 0; slot < SLOTS; slot++)
    CUDA(cudaEventCreateWithFlags(&staging->copied[slot], cudaEventDisableTiming));
}

void staging_close(Gpu *gpu) {
  for (size_t slot = 0; slot < SLOTS; slot++)
    CUDA(cudaEventDestroy(gpu->staging->copied[slot]));
  CUDA(cudaFreeHost(gpu->staging->pinned));
  free(gpu->staging);
}

// Asking first keeps a sync out of the trace, unless the host is a whole ring ahead.
static void wait_for(cudaEvent_t event) {
  if (is_expected(cudaEventQuery(event), cudaErrorNotReady, "cudaEventQuery"))
    CUDA(cudaEventSynchronize(event));
}

void staging_upload(Backend *self, void *data, const void *host, size_t bytes) {
  Gpu *gpu = gpu_of(self);
  Staging *staging = gpu->staging;
  for (size_t done = 0; done < bytes; done += SLOT_BYTES) {
    size_t slot = staging->next++ % SLOTS, part = min_size(bytes - done, SLOT_BYTES);
    char *pinned = (char *)staging->pinned + slot * SLOT_BYTES;
    wait_for(staging->copied[slot]);
    memcpy(pinned, (const char *)host + done, part);
    CUDA(cudaMemcpyAsync((char *)data + done, pinned, part, cudaMemcpyHostToDevice, gpu->stream));
    CUDA(cudaEventRecord(staging->copied[slot], gpu->stream));
  }
}
