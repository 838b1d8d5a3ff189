#include "workloads/engine/cpu/cpu.h"

#include "workloads/engine/engine.h"

#include <dnnl.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 256, HUGE_PAGE = 2 << 20 };

// The kernel would promise more than there is, and kill the process once it is touched.
static void *allocate(Backend *backend, size_t bytes) {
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

static void release(Backend *backend, void *data, size_t bytes) {
  ((CpuBackend *)backend)->allocated -= bytes;
  free(data);
}

static size_t available_memory(void) {
  size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  char text[32];
  FILE *limit = fopen("/sys/fs/cgroup/memory.max", "re");
  if (limit && fgets(text, sizeof text, limit) && is_digit(*text))
    bytes = min_size(bytes, strtoull(text, NULL, 10));
  if (limit)
    fclose(limit);
  return bytes / 10 * 9;
}

float *cpu_scratch(Backend *backend, int64_t floats) {
  CpuBackend *cpu = (CpuBackend *)backend;
  if ((size_t)floats > cpu->scratch_floats) {
    release(backend, cpu->scratch, cpu->scratch_floats * sizeof(float));
    cpu->scratch = allocate(backend, (size_t)floats * sizeof(float));
    cpu->scratch_floats = cpu->scratch ? (size_t)floats : 0;
  }
  if (!cpu->scratch)
    engine_fail("out of memory on %s: an op needs %.1f MiB to work in; choose smaller sizes", cpu->name,
                (double)floats * 4 / (1 << 20));
  return cpu->scratch;
}

static void copy_in(Backend *backend, void *to, const void *from, size_t bytes) {
  (void)backend;
  memcpy(to, from, bytes);
}

static void synchronize(Backend *backend) {
  (void)backend;
}

static void close_backend(Backend *backend) {
  free(((CpuBackend *)backend)->scratch);
  free(backend);
}

void multiply(float *c, int64_t c_stride, Matrix a, Matrix b, int64_t rows, int64_t columns, int64_t inner,
              float alpha, float beta) {
  bool a_lies_flat = a.column_stride == 1 && a.row_stride >= inner,
       b_lies_flat = b.column_stride == 1 && b.row_stride >= columns;
  dnnl_status_t status = dnnl_sgemm(a_lies_flat ? 'N' : 'T', b_lies_flat ? 'N' : 'T', rows, columns, inner,
                                    alpha, a.data, a_lies_flat ? a.row_stride : a.column_stride, b.data,
                                    b_lies_flat ? b.row_stride : b.column_stride, beta, c, c_stride);
  if (status != dnnl_success)
    engine_fail("oneDNN could not multiply %jd by %jd by %jd (status %d)", (intmax_t)rows, (intmax_t)inner,
                (intmax_t)columns, status);
}

float half_to_float(uint16_t half) {
  int exponent = half >> 10 & 0x1F, fraction = half & 0x3FF;
  float size = exponent == 0x1F ? (fraction ? NAN : INFINITY)
               : exponent       ? ldexpf((float)(0x400 + fraction), exponent - 25)
                                : ldexpf((float)fraction, -24);
  return half >> 15 ? -size : size;
}

uint16_t float_to_half(float value) {
  int exponent, sign = signbit(value) ? 0x8000 : 0;
  if (!(fabsf(value) < 65520))
    return (uint16_t)(sign | (isnan(value) ? 0x7E00 : 0x7C00));
  frexpf(fmaxf(fabsf(value), 0x1p-14F), &exponent);
  // A fraction that rounds up to the next power of two carries into the exponent by itself.
  return (uint16_t)(sign | (((exponent + 13) << 10) + (int)rintf(ldexpf(fabsf(value), 11 - exponent))));
}

static const char *add_kernels(Backend *backend) {
#ifdef __x86_64__
  const char *wanted = getenv("TRACEBENCH_VECTOR");
  bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (has_avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      (!wanted || strcmp(wanted, "avx512") == 0))
    return cpu_kernels_avx512(backend), "avx512";
  if (has_avx2 && compare_text(wanted, "portable") != 0)
    return cpu_kernels_avx2(backend), "avx2";
#endif
  return cpu_kernels_portable(backend), "portable";
}

Backend *cpu_backend_open(unsigned threads) {
  CpuBackend *cpu = NEW_ARRAY(CpuBackend, 1);
  *cpu = (CpuBackend){.backend = {.name = cpu->name,
                                  .device = -1,
                                  .close = close_backend,
                                  .allocate = allocate,
                                  .release = release,
                                  .upload = copy_in,
                                  .download = copy_in,
                                  .synchronize = synchronize},
                      .threads = (int)threads,
                      .capacity = available_memory()};
  snprintf(cpu->name, sizeof cpu->name, "cpu (%u thread%s, %s)", threads, plural(threads),
           add_kernels(&cpu->backend));
  return &cpu->backend;
}
