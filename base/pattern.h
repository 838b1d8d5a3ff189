// Users' regular expressions: POSIX extended, and \d as in Python. Those that could take without end are
// refused.
#pragma once

#include "base/error.h"

#include <regex.h>

typedef struct {
  const char *text; // NULL for no pattern
  regex_t compiled;
} Pattern;

bool pattern_compile(Pattern *pattern, const char *text, Error *error);
bool pattern_matches(const Pattern *pattern, const char *text);
void pattern_free(Pattern *pattern);
