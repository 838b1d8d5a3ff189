#include "workloads/engine/cpu/cpu.h"

#include "base/parallel.h"
#include "workloads/engine/cpu/memory.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>

static void copy_in(Backend *backend, void *to, const void *from, size_t bytes) {
  (void)backend;
  memcpy(to, from, bytes);
}

static void synchronize(Backend *backend) {
  (void)backend;
}

static void close_backend(Backend *backend) {
  CpuBackend *cpu = (CpuBackend *)backend;
  team_free(cpu->team);
  for (int i = 0; i < cpu->threads; i++) {
    multiplier_free(cpu->resources[i].multiplier);
    free(cpu->resources[i].scratch.data);
  }
  free(cpu->resources);
  free(cpu->common_scratch.data);
  free(cpu);
}

static const char *add_kernels(Backend *backend) {
#ifdef __x86_64__
  const char *wanted = getenv("TRACEBENCH_VECTOR");
  bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (has_avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && (!wanted || strcmp(wanted, "avx512") == 0)) {
    backend->narrow_dtype = multiplier_has_bfloat16() ? BFLOAT16 : FLOAT32;
    return cpu_kernels_avx512(backend), "avx512";
  }
  if (has_avx2 && compare_text(wanted, "portable") != 0)
    return cpu_kernels_avx2(backend), "avx2";
#endif
  return cpu_kernels_portable(backend), "portable";
}

// Under OMP_PROC_BIND or OMP_PLACES, loading OpenMP binds this thread to the first place. The team, and any
// child process, would be stuck there too.
static void use_all_places(void) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  for (int place = 0; place < omp_get_num_places(); place++) {
    int count = omp_get_place_num_procs(place), *processors = NEW_ARRAY(int, (size_t)count);
    omp_get_place_proc_ids(place, processors);
    for (int i = 0; i < count; i++)
      CPU_SET((size_t)processors[i], &allowed);
    free(processors);
  }
  if (CPU_COUNT(&allowed) > 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

unsigned cpu_default_threads(void) {
  use_all_places();
  return (unsigned)min_i64(processor_count(), min_i64(omp_get_max_threads(), omp_get_thread_limit()));
}

Backend *cpu_backend_open(unsigned threads) {
  CpuBackend *cpu = NEW_ARRAY(CpuBackend, 1);
  *cpu = (CpuBackend){.backend = {.name = cpu->name,
                                  .device = -1,
                                  .close = close_backend,
                                  .allocate = cpu_allocate,
                                  .release = cpu_release,
                                  .upload = copy_in,
                                  .download = copy_in,
                                  .synchronize = synchronize},
                      .threads = (int)threads,
                      .team = team_new((int)threads),
                      .resources = NEW_ZEROED(ShareResources, threads),
                      .capacity = cpu_available_memory()};
  for (unsigned i = 0; i < threads; i++)
    cpu->resources[i].multiplier = multiplier_new();
  snprintf(cpu->name, sizeof cpu->name, "cpu (%u thread%s, %s)", threads, plural(threads),
           add_kernels(&cpu->backend));
  return &cpu->backend;
}
