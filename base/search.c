#include "base/search.h"

size_t count_times_by_slowly(const TimeSearch *search, size_t count, size_t hint) {
  return search_near(hint, count, is_not_later, search);
}
