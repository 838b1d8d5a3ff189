// Names as a sentence says them.
#pragma once

#include "base/text.h"

// A backward node goes by its own name, a Python frame without its folders, a kernel by its short name, and a
// step's own time by what that is.
void add_spoken_name(Buffer *out, const char *name);

// What comes before an item of a list such as "A, B and C".
static inline const char *list_separator(size_t item, size_t count) {
  return item == 0 ? "" : item + 1 < count ? ", " : " and ";
}
