// Running tasks on several threads.
#pragma once

#include <stddef.h>

enum { MAX_THREADS = 256 };

// The processors that this process may use, by its affinity and its container's quota.
unsigned processor_count(void);
// The processors' worth of time that a control group and those around it allow, rounded up; or UINT_MAX.
unsigned processors_in_quota(const char *mount, const char *group);

// Calls task(context, i) for each i below `count`, in rising order of start, on up to `threads` threads
// of which the caller's is one, and waits for all. Tasks must finish even if they run one after another.
void parallel_for(unsigned threads, size_t count, void (*task)(void *context, size_t index), void *context);

// The threads worth starting for a pass over so many rows.
static inline unsigned threads_for_rows(unsigned threads, size_t rows) {
  return rows < 50000 ? 1 : threads;
}
