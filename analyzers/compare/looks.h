// When a gate that makes its own runs looks at them. Every look is a chance of a false alarm, so they are
// few, and each gets an equal part of the significance.
#pragma once

#include <stddef.h>

// The runs a side at the first look after `runs`.
size_t next_look(size_t runs, size_t most_runs);
size_t count_looks(size_t most_runs);
