#include "base/memory.h"

#include "base/system.h"

#include <stdint.h>

enum { MALLOC_OVERHEAD = 64 };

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
  if (bytes >= HUGE_PAGE)
    system_use_huge_pages(block, bytes);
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
