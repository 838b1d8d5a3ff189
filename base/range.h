// Ranges of whole numbers, as users type them.
#pragma once

#include "base/text.h"

// Both ends count.
typedef struct {
  int64_t first, last;
} Range;

static inline bool range_holds(Range range, int64_t number) {
  return number >= range.first && number <= range.last;
}

// Reads 3-7, 3-, -7 or 3.
bool range_parse(Slice text, Range *range);
// Whether the text is such ranges, joined by commas; and whether one of them holds a number.
bool ranges_are_valid(const char *list);
bool ranges_hold(const char *list, int64_t number);
