#include "base/system.h"

#ifdef __linux__
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 // since Linux 6.1; earlier ones refuse it
#endif

void system_use_huge_pages(void *block, size_t bytes) {
  size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
  madvise((char *)block - lead, bytes + lead, MADV_HUGEPAGE);
  // malloc's own header has already put a small page in the way of the first huge one.
  madvise((char *)block - lead, HUGE_PAGE, MADV_COLLAPSE);
}

void system_tune_allocator(void) {
  // Large arrays get mappings of their own, which grow without copying and go back to the system when freed.
  mallopt(M_MMAP_THRESHOLD, HUGE_PAGE - 4096);
  mallopt(M_TRIM_THRESHOLD, 8 * HUGE_PAGE);
  mallopt(M_ARENA_MAX, 4); // each reserves 64 MiB, which counts against ulimit -v
}

void system_set_pipe_size(int descriptor, int bytes) {
  fcntl(descriptor, F_SETPIPE_SZ, bytes);
}

size_t system_processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

#else
#include <unistd.h>

void system_use_huge_pages(void *block, size_t bytes) {
  (void)block;
  (void)bytes;
}

void system_tune_allocator(void) {}

void system_set_pipe_size(int descriptor, int bytes) {
  (void)descriptor;
  (void)bytes;
}

size_t system_processor_count(void) {
  long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (size_t)count : 1;
}
#endif
