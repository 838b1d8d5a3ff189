// Binary searches that start from a hint, so that lookups which come nearly in order take constant time.
#pragma once

#include "base/number.h"
#include "base/sort.h"

// The first position below `count` that is not `is_before`.
ALWAYS_INLINE size_t search_near(size_t hint, size_t count,
                                 bool (*is_before)(const void *context, size_t position),
                                 const void *context) {
  size_t low = min_size(hint, count), high = low;
  for (size_t step = 1; high < count && is_before(context, high); step *= 2) {
    low = high + 1;
    high = min_size(high + step, count);
  }
  for (size_t step = 1; low > 0 && !is_before(context, low - 1); step *= 2) {
    high = low - 1;
    low -= min_size(step, low);
  }
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (is_before(context, middle))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

typedef struct {
  const char *first;
  size_t stride;
  int64_t time;
} TimeSearch;

static inline bool is_not_later(const void *context, size_t position) {
  const TimeSearch *search = context;
  int64_t time;
  memcpy(&time, search->first + position * search->stride, sizeof time);
  return time <= search->time;
}

size_t count_times_by_slowly(const TimeSearch *search, size_t count, size_t hint);

// How many of some rising times, which stand `stride` bytes apart, are not after `time`.
static inline size_t count_times_by(const int64_t *first, size_t stride, size_t count, int64_t time,
                                    size_t hint) {
  TimeSearch search = {(const char *)first, stride, time};
  if (hint > 0 && hint < count && is_not_later(&search, hint - 1) && !is_not_later(&search, hint))
    return hint;
  return count_times_by_slowly(&search, count, hint);
}

// The same for a member of a Vec's items.
#define vec_count_by(vec, member, time, hint)                                                               \
  ((vec)->items ? count_times_by(&(vec)->items->member, sizeof *(vec)->items, (vec)->count, (time), (hint)) \
                : 0)
