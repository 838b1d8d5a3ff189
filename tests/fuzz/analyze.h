// Takes a trace through the timeline, the reducers and one table, or through the list of events.
#pragma once

#include "analyzers/reduce/reduce.h"
#include "analyzers/tables/events.h"
#include "tests/fuzz/fuzz.h"

typedef struct {
  const Tabulator *tabulator; // NULL for the events
  Query query;
  Plan plan;
  EventList pattern;
  TraceNeeds needs;
} Analysis;

static inline void analysis_start(Analysis *analysis, size_t choice) {
  static const struct {
    const Tabulator *tabulator;
    const char *by;
  } CHOICES[] = {{&TIMINGS_TABLE, NULL},
                 {&TIMINGS_TABLE, "shape,annotation,step,thread,stream"},
                 {&STACKS_TABLE, NULL},
                 {&STACKS_TABLE, "step,op"},
                 {&STEPS_TABLE, NULL},
                 {&GPU_TABLE, NULL},
                 {&KERNELS_TABLE, NULL},
                 {&MEMORY_TABLE, NULL},
                 {&ROOFLINE_TABLE, NULL},
                 {&RANKS_TABLE, NULL},
                 {NULL, NULL}};
  choice %= COUNT_OF(CHOICES);
  *analysis = (Analysis){CHOICES[choice].tabulator, {.by = CHOICES[choice].by, .columns = "all"}};
  Error error;
  REQUIRE(analysis->tabulator
              ? analysis->tabulator->plan(&analysis->query, &analysis->plan, &error)
              : event_list_init(&analysis->pattern, &analysis->query, &analysis->needs, &error));
  plan_needs(&analysis->plan, &analysis->needs);
}

static inline void tabulate_trace(const Analysis *analysis, Timeline *timeline, Table *table) {
  Summary part, summary;
  Notes notes = {0};
  Error error;
  summary_init(&summary, &analysis->plan);
  if (reduce_trace(timeline, &analysis->plan, &part, &error)) {
    summary_merge(&summary, &part, &(Origin){"input"});
    Tabulation job = {&analysis->query, &summary, summary.breakdowns.items, table, &notes};
    if (!analysis->tabulator->tabulate(&job, &error))
      table_free(table);
  }
  summary_free(&part);
  summary_free(&summary);
  pool_free(&notes);
}

// For Recipient.take_trace, with the analysis as its context.
static inline bool analysis_take_trace(void *context, Trace *trace, Error *error) {
  const Analysis *analysis = context;
  if (!trace_has_work(trace) && trace->memory.count == 0)
    return true;
  TimelineOptions options = {0};
  Timeline timeline;
  timeline_init(&timeline, trace, &options, 1);
  EventList result = {0};
  if (analysis->tabulator)
    tabulate_trace(analysis, &timeline, &result.table);
  else
    event_list_of_trace(&result, &analysis->pattern, &timeline);
  if (result.table.columns.count > 0)
    require_valid_output(&result.table);
  table_free(&result.table);
  timeline_free(&timeline);
  return true;
}

static inline void analysis_free(Analysis *analysis) {
  table_free(&analysis->pattern.table);
}
