// Reads one input's sizes out of an op's shapes, such as "[[4, 48], [5, 48], []]", without building a tree.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_SIZES = 8 };

typedef struct {
  size_t rank; // 0 for a scalar, a list of tensors, or an input that is not there
  int64_t sizes[MOST_SIZES];
} Shape;

// `shapes` may be NULL.
Shape shape_of_input(const char *shapes, size_t position);
uint64_t shape_hash(const Shape *shape);
