#include "analyzers/compare/looks.h"

#include "base/number.h"

size_t next_look(size_t runs, size_t most_runs) {
  enum { FIRST_LOOK = 4 };
  size_t look = FIRST_LOOK;
  // 4, 6, 8, 12, 16, 24 and so on.
  while (look <= runs)
    look += look % 3 == 0 ? look / 3 : look / 2;
  return min_size(look, most_runs);
}

size_t count_looks(size_t most_runs) {
  size_t count = 0;
  for (size_t runs = 0; runs < most_runs; runs = next_look(runs, most_runs))
    count++;
  return count;
}
