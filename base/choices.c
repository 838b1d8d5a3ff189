#include "base/choices.h"

bool choose_word(const char *option, Slice word, const char *const *choices, size_t count, size_t *choice,
                 Error *error) {
  for (*choice = 0; *choice < count; ++*choice)
    if (slice_equals_ignoring_case(slice_trim(word), choices[*choice]))
      return true;
  Buffer list = {0};
  for (size_t i = 0; i < count; i++)
    buffer_printf(&list, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", choices[i]);
  error_set(error, "%s takes %s, not '%.*s'", option, buffer_text(&list), (int)slice_length(word),
            word.begin);
  vec_free(&list);
  return false;
}

bool list_holds(const char *list, const char *word) {
  for (Slice rest = list_items(list), item; slice_split(&rest, ',', &item);)
    if (slice_equals_ignoring_case(slice_trim(item), word))
      return true;
  return false;
}
