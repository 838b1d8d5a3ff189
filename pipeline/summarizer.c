#include "pipeline/summarizer.h"

#include "analyzers/reduce/reduce.h"
#include "analyzers/reduce/table_inputs.h"
#include "analyzers/timeline/selection.h"
#include "parsers/summary/baseline_file.h"
#include "parsers/summary/raw_timings.h"
#include "pipeline/stored_piece.h"

// One of the first two is filled.
typedef struct {
  Summary of_type[STEP_TYPE_COUNT];
  Vec(Breakdown) tables;
  Table printed;
} InputSummary;

typedef struct {
  Timeline *timeline;
  const Plan *plan;
  InputSummary *part;
  Error *error;
} Reduction;

static bool reduce_type(void *context, StepType type) {
  const Reduction *reduction = context;
  return reduce_trace(reduction->timeline, reduction->plan, &reduction->part->of_type[type],
                      reduction->error);
}

static bool reduce_each_type(const void *context, Timeline *timeline, void *part, Error *error) {
  const Summarizer *summarizer = context;
  Reduction reduction = {timeline, &summarizer->plan, part, error};
  return summarizer->keeps_types_apart ? timeline_for_each_type(timeline, reduce_type, &reduction)
                                       : reduce_type(&reduction, TYPE_UNKNOWN);
}

static bool recall(const Consumer *consumer, const StoredTrace *stored, const About *about, void *part,
                   Error *error) {
  return recall_summaries(consumer, stored, about, ((InputSummary *)part)->of_type, error);
}

static bool reduce_raw_tables(const void *context, RawTables *raw_tables, void *block, Error *error) {
  const Summarizer *summarizer = context;
  InputSummary *part = block;
  if (raw_tables_are_baseline(raw_tables))
    return summarizer->takes_baselines ? raw_tables_to_baseline(raw_tables, part->of_type, error)
                                       : fail(error, "%s",
                                              summarizer->baseline_refusal
                                                  ? summarizer->baseline_refusal
                                                  : "this is a baseline file, which only gate and diff read");
  if (summarizer->table_refusal)
    return fail(error, "%s", summarizer->table_refusal);
  // Printed tables stay apart, but concatenated CSVs are added up like any several inputs.
  size_t count = raw_tables->list.count, at_once = raw_tables->delimiter ? 1 : count;
  if (summarizer->printed && at_once == count && !raw_tables_printed_cells(raw_tables, &part->printed))
    table_free(&part->printed);
  for (size_t first = 0; first < count; first += at_once) {
    vec_push(&part->tables, (Breakdown){0});
    if (!raw_tables_to_timings(raw_tables, first, first + at_once, &vec_last(&part->tables), error))
      return false;
  }
  return true;
}

static bool merge_summary(Summarizer *summarizer, StepType type, Summary *from, Origin origin, Error *error) {
  bool is_apart = summarizer->sets_whole_traces_apart && !from->traces.items->marks_steps;
  Summary *into = &summarizer->of_type[is_apart ? TYPE_UNKNOWN : type];
  if (from->source == FROM_BASELINE) {
    summary_free(into);
    *into = *from;
    *from = (Summary){0};
    into->step_type = type;
    vec_each (run, &into->traces)
      run->origin.file = pool_keep(&into->texts, origin.file);
    return true;
  }
  if (summarizer->takes_tables && !breakdown_check_trace(into->breakdowns.items, error))
    return false;
  into->source = FROM_TRACES;
  summary_merge(into, from, &origin);
  return true;
}

static bool merge(void *context, void *block, Origin origin, Error *error) {
  Summarizer *summarizer = context;
  InputSummary *part = block;
  if (summarizer->printed) {
    table_free(summarizer->printed);
    if (summarizer->parts == 0) {
      *summarizer->printed = part->printed;
      part->printed = (Table){0};
    }
  }
  summarizer->parts++;
  Summary *untyped = &summarizer->of_type[TYPE_UNKNOWN];
  vec_each (table, &part->tables) {
    untyped->source = untyped->traces.count == 0 ? FROM_TABLES : untyped->source;
    if (!breakdown_add_table(untyped->breakdowns.items, table, origin.file, error))
      return false;
  }
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++)
    if (part->of_type[type].traces.count > 0 &&
        !merge_summary(summarizer, type, &part->of_type[type], origin, error))
      return false;
  return true;
}

static void release(void *block) {
  InputSummary *part = block;
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++)
    summary_free(&part->of_type[type]);
  vec_each (table, &part->tables)
    breakdown_free(table);
  vec_free(&part->tables);
  table_free(&part->printed);
}

// Finding steps takes time, which plain sums need not spend.
static bool depends_on_steps(const Plan *plan, const TimelineOptions *options) {
  bool depends = plan->records & RECORD_BIT(RECORDS_OF_STEPS) || options->steady_steps_only;
  for (size_t i = 0; i < plan->grouping_count; i++)
    depends |= dimensions_have(&plan->groupings[i].by, OF_STEPS | OF_PHASES);
  return depends;
}

void summarizer_prepare(Summarizer *summarizer, const TimelineOptions *options, bool needs_steps) {
  Consumer *consumer = &summarizer->intake.consumer;
  *consumer = (Consumer){
      .timeline = *options,
      .needs_steps = needs_steps,
      .records = summarizer->plan.records,
      .part_size = sizeof(InputSummary),
      .reduce_trace = reduce_each_type,
      .reduce_raw_tables = summarizer->takes_tables || summarizer->takes_baselines ? reduce_raw_tables : NULL,
      .merge = merge,
      .release = release,
      .context = summarizer,
      .plan = &summarizer->plan,
      .keeps_types_apart = summarizer->keeps_types_apart,
      .is_plain_sum = !needs_steps && !depends_on_steps(&summarizer->plan, options),
      .recall = recall};
  consumer->timeline.only_marked_steps |= consumer->is_plain_sum && !options_choose_steps(options);
  plan_needs(&summarizer->plan, &consumer->needs);
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++) {
    summary_init(&summarizer->of_type[type], &summarizer->plan);
    summarizer->of_type[type].step_type = type;
  }
}

static int64_t elapsed_time(const Summary *summary) {
  int64_t time = BLANK;
  vec_each (facts, &summary->traces)
    add_recorded(&time, facts->elapsed);
  return time;
}

Summary *summarizer_main_type(Summarizer *summarizer) {
  Summary *main = summarizer->of_type;
  size_t types = 0;
  for (Summary *summary = main; summary < summarizer->of_type + STEP_TYPE_COUNT; summary++) {
    types += summary->traces.count > 0;
    main = elapsed_time(summary) > elapsed_time(main) ? summary : main;
  }
  if (types > 1)
    notes_add(&summarizer->intake.census.notes,
              "steps of different types are not averaged: these are the %s steps, which took the most time; "
              "--step-type picks others",
              main->step_type == TYPE_UNKNOWN ? "untyped" : STEP_TYPE_NAMES[main->step_type]);
  return main;
}

void summarizer_close(Summarizer *summarizer, Result *result) {
  intake_close(&summarizer->intake, result);
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++)
    summary_free(&summarizer->of_type[type]);
}
