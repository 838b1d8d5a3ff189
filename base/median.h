#pragma once

#include "base/memory.h"

#include <stdint.h>

typedef Vec(int64_t) Numbers;

void sort_numbers(Numbers *values);
// The middle value, or the lower of the middle two, so that it is one of the values; BLANK for none. It sorts
// them.
int64_t lower_median(Numbers *values);
