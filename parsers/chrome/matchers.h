// The builds of the template matcher, and the choice among them at run time.
#pragma once

#include "parsers/chrome/template.h"

// Reads events from `p` into the batch, each with its leading separator, for as long as a template matches
// and `p` is before `stop`. Returns where it got to.
typedef const char *MatchEvents(Templates *templates, Batch *batch, const char *p, const char *stop);

MatchEvents match_events_portable, match_events_avx2, match_events_avx512;

typedef struct {
  const char *name;
  MatchEvents *match_events;
} Matcher;

enum { MATCHER_LIMIT = 3 };

// Lists those that this processor can run, fastest first.
size_t matchers_available(Matcher matchers[MATCHER_LIMIT]);
// The one of that name if it can run here, else the fastest. `name` may be NULL.
Matcher matcher_named(const char *name);
// The one that the environment asks for, else the fastest.
Matcher matcher_chosen(void);
