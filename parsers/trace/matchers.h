// The builds of the template matcher, and the choice among them at run time.
#pragma once

#include "parsers/trace/scanner.h"

MatchEvents match_events_portable, match_events_avx2;

typedef struct {
  const char *name;
  MatchEvents *match_events;
} Matcher;

enum { MATCHER_LIMIT = 2 };

// Lists those that this processor can run, fastest first.
size_t matchers_available(Matcher matchers[MATCHER_LIMIT]);
// The one of that name if it can run here, else the fastest. `name` may be NULL.
Matcher matcher_named(const char *name);
