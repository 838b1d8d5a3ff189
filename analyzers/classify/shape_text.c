#include "analyzers/classify/shape_text.h"

#include "base/pool.h"

// Returns what follows the input's opening bracket, or NULL.
static const char *find_input(const char *shapes, size_t position) {
  int depth = 0;
  for (const char *p = shapes; p && *p; p++) {
    depth += (*p == '[') - (*p == ']');
    if (*p == '[' && depth == 2 && position-- == 0)
      return p + 1;
  }
  return NULL;
}

Shape shape_of_input(const char *shapes, size_t position) {
  Shape shape = {0};
  const char *p = find_input(shapes, position);
  while (p && shape.rank < MOST_SIZES) {
    p += strspn(p, ", ");
    size_t digits = strspn(p, "0123456789");
    if (!decimal_parse(p, p + digits, 0, &shape.sizes[shape.rank]))
      break;
    shape.rank++;
    p += digits;
  }
  return shape;
}

uint64_t shape_hash(const Shape *shape) {
  return hash_bytes((const char *)shape->sizes, shape->rank * sizeof *shape->sizes);
}
