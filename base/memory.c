#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 // since Linux 6.1; earlier ones refuse it
#endif

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, MALLOC_OVERHEAD = 64 };

static void (*exhaustion_handler)(void) = abort;

void memory_on_exhaustion(void (*handler)(void)) {
  exhaustion_handler = handler;
}

_Noreturn void memory_exhausted(void) {
  exhaustion_handler();
  abort();
}

// Large blocks are sized so that malloc maps whole huge pages, which the kernel then aligns.
static size_t block_size(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
    memory_exhausted();
  if (bytes < HUGE_PAGE)
    return bytes ? bytes : 1;
  return (bytes + MALLOC_OVERHEAD + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE - MALLOC_OVERHEAD;
}

// Faulting in 4 KiB pages would cost more than parsing the events that fill them.
static void *with_huge_pages(void *block, size_t bytes) {
  if (!block)
    memory_exhausted();
  if (bytes >= HUGE_PAGE) {
    size_t lead = (uintptr_t)block % PAGE;
    madvise((char *)block - lead, bytes + lead, MADV_HUGEPAGE);
    // malloc's own header has already put a small page in the way of the first huge one.
    madvise((char *)block - lead, HUGE_PAGE, MADV_COLLAPSE);
  }
  return block;
}

void *memory_zeroed(size_t count, size_t size) {
  size_t bytes = block_size(count, size);
  return with_huge_pages(calloc(1, bytes), bytes);
}

void *memory_resize(void *block, size_t count, size_t size) {
  size_t bytes = block_size(count, size);
  return with_huge_pages(realloc(block, bytes), bytes);
}

void *memory_trim(void *block, size_t count, size_t size) {
  void *trimmed = realloc(block, count * size + 1);
  return trimmed ? trimmed : block;
}

void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size) {
  size_t grown = *capacity < 8 ? 8 : *capacity * 2;
  *capacity = grown > needed ? grown : needed;
  return memory_resize(block, *capacity, size);
}
