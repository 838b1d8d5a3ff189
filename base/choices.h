// Words that a user typed, alone or in a list with commas. Letter case and the spaces around them do not
// count.
#pragma once

#include "base/error.h"

typedef Vec(const char *) Strings;

// Finds the word among the choices for an option, or fails with an error that lists them.
bool choose_word(const char *option, Slice word, const char *const *choices, size_t count, size_t *choice,
                 Error *error);

static inline bool choose(const char *option, const char *text, const char *const *choices, size_t count,
                          size_t *choice, Error *error) {
  return choose_word(option, slice_of(text), choices, count, choice, error);
}

// For slice_split: the text of a list, or nothing for NULL.
static inline Slice list_items(const char *list) {
  return list ? slice_of(list) : (Slice){0};
}

bool list_holds(const char *list, const char *word);
