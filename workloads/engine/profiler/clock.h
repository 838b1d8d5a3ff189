// The system's clocks.
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t nanoseconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int64_t steady_nanoseconds(void) {
  return nanoseconds_on(CLOCK_MONOTONIC);
}
