#include "workloads/engine/cpu/memory.h"

#include "base/number.h"
#include "base/system.h"
#include "workloads/engine/cpu/cpu.h"
#include "workloads/engine/failure.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 256 };

// The kernel would promise more than there is, and kill the process once it is touched.
void *cpu_allocate(Backend *backend, size_t bytes) {
  CpuBackend *cpu = (CpuBackend *)backend;
  void *data = NULL;
  // A tensor is filled from a copy or by an op on another, so one that takes over half of memory is no use.
  if (cpu->allocated + bytes > cpu->capacity || bytes > cpu->capacity / 2 ||
      posix_memalign(&data, bytes < HUGE_PAGE ? ALIGNMENT : HUGE_PAGE, bytes) != 0)
    return NULL;
  if (bytes >= HUGE_PAGE)
    madvise(data, bytes, MADV_HUGEPAGE);
  cpu->allocated += bytes;
  return data;
}

void cpu_release(Backend *backend, void *data, size_t bytes) {
  ((CpuBackend *)backend)->allocated -= bytes;
  free(data);
}

size_t cpu_available_memory(void) {
  size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  char text[32];
  FILE *limit = fopen("/sys/fs/cgroup/memory.max", "re");
  if (limit && fgets(text, sizeof text, limit) && is_digit(*text))
    bytes = min_size(bytes, strtoull(text, NULL, 10));
  if (limit)
    fclose(limit);
  return bytes / 10 * 9;
}

static float *reserve(Backend *backend, Scratch *scratch, size_t floats) {
  if (floats <= scratch->floats)
    return scratch->data;
  cpu_release(backend, scratch->data, scratch->floats * sizeof(float));
  *scratch = (Scratch){cpu_allocate(backend, floats * sizeof(float)), floats};
  if (!scratch->data)
    engine_fail("out of memory on %s: an op needs %.1f MiB to work in; choose smaller sizes", backend->name,
                (double)floats * sizeof(float) / (1 << 20));
  return scratch->data;
}

void cpu_reserve_scratch(Backend *backend, int64_t shares, int64_t floats) {
  for (int64_t i = 0; i < shares; i++)
    reserve(backend, &((CpuBackend *)backend)->resources[i].scratch, (size_t)floats);
}

float *cpu_common_scratch(Backend *backend, int64_t floats) {
  return reserve(backend, &((CpuBackend *)backend)->common_scratch, (size_t)floats);
}
