#include "base/range.h"

#include "base/number.h"

static bool parse_end(Slice text, int64_t *end) {
  text = slice_trim(text);
  return slice_length(text) == 0 || (!slice_find(text, ".") && decimal_parse(text.begin, text.end, 0, end));
}

bool range_parse(Slice text, Range *range) {
  Slice last = slice_trim(text), first = {0};
  if (slice_length(last) == 0 || slice_equals(last, "-"))
    return false;
  slice_split(&last, '-', &first);
  *range = (Range){0, INT64_MAX};
  return parse_end(first, &range->first) && parse_end(last.begin ? last : first, &range->last) &&
         range->first <= range->last;
}

bool ranges_are_valid(const char *list) {
  for (Slice rest = slice_of(list), item; slice_split(&rest, ',', &item);)
    if (!range_parse(item, &(Range){0}))
      return false;
  return true;
}

bool ranges_hold(const char *list, int64_t number) {
  Range range;
  for (Slice rest = slice_of(list), item; slice_split(&rest, ',', &item);)
    if (range_parse(item, &range) && range_holds(range, number))
      return true;
  return false;
}
