// The orders in which analyses walk events. Both are stable.
#pragma once

#include "model/events.h"

// By thread, then start, with each span before those that it holds.
void events_sort_for_nesting(Events *events, size_t thread_count, unsigned threads);
// By start, across threads.
void events_sort_by_start(Events *events, size_t thread_count, unsigned threads);
