// tracecsv events: one row for each span, in order of start. It is no sum, so it reads the timeline itself.
#pragma once

#include "analyzers/tables/tables.h"
#include "analyzers/timeline/timeline.h"

// All zeros is empty. Free its table.
typedef struct {
  Table table;
  int64_t event_count; // selected or not; it gives the ids
  uint64_t found_args;
} EventList;

// Makes a list with the query's columns and no rows. `needs` borrows its text.
bool event_list_init(EventList *list, const Query *query, TraceNeeds *needs, Error *error);
// Makes a list with the columns of `pattern`.
void event_list_of_trace(EventList *list, const EventList *pattern, Timeline *timeline);
void event_list_merge(EventList *list, EventList *more, const char *file);
bool event_list_finish(EventList *list, bool repeats_a_rank, Error *error);
