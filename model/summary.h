// All that a command keeps of its inputs: the breakdowns and records that its plan asks for, and the facts of
// each trace. Each trace is reduced to one on its own, and they merge exactly.
#pragma once

#include "model/breakdown.h"
#include "model/records.h"
#include "model/step_type.h"

enum { MOST_GROUPINGS = 16 };

// All zeros asks for nothing but the facts.
typedef struct {
  Grouping groupings[MOST_GROUPINGS];
  size_t grouping_count;
  unsigned records; // RECORD_BITs
} Plan;

// Returns the position that its breakdown will have in a summary.
size_t plan_add(Plan *plan, Grouping grouping);

// Where a trace stands among the inputs.
typedef struct {
  const char *file;
  size_t run; // from 0
} Origin;

// Of one rank's trace, or of a run in a baseline. The figures cover the selected steps.
typedef struct {
  Origin origin;
  int64_t rank, world_size; // or BLANK
  const char *hardware;     // NULL if unknown
  unsigned settings;        // of Setting
  bool has_device, has_launches, has_memory, marks_steps;
  int64_t step_count, elapsed; // the second is the sum of the steps' host spans
  StepRule step_rule;
  // The workload, as the median step has it: BLANK or NULL where neither names nor shapes tell.
  int64_t batch_size, tokens;
  const char *shapes; // of the input of the step's first layer

  // These are BLANK without RECORDS_OF_STEPS.
  int64_t step_totals[STEP_COLUMN_COUNT]; // each figure's sum, or the highest peak
  TimingTotals totals;
  int64_t kernel_launches, lost_kernels;
  // Without RECORDS_OF_COLLECTIVES, so is this: the time in which some collective was running.
  int64_t communication;
} TraceFacts;

TraceFacts blank_facts(void);

typedef enum { FROM_TRACES, FROM_BASELINE, FROM_TABLES } SummarySource;

// What a baseline file says of itself. All zeros for other sources.
typedef struct {
  int64_t version, ranks_in_a_run;
  const char *step_name; // the pattern that chose its steps, or NULL
  bool has_step_range;
  int64_t first_step, last_step;
} BaselineFacts;

// All zeros has no breakdowns or records.
typedef struct {
  SummarySource source;
  StepType step_type; // of all its steps, where types are kept apart
  Vec(TraceFacts) traces;
  Vec(Breakdown) breakdowns;
  Table records[RECORD_TYPE_COUNT];
  BaselineFacts baseline;
  Pool texts;
} Summary;

// An empty summary with the plan's breakdowns and records.
void summary_init(Summary *summary, const Plan *plan);
void summary_free(Summary *summary);

// Adds facts with blank figures, valid until the next are added.
TraceFacts *summary_add_trace(Summary *summary);
// Adds a record of the trace that was added last.
Cell *summary_add_record(Summary *summary, RecordType type);

static inline const TraceFacts *summary_trace_of(const Summary *summary, RecordType type,
                                                 const Cell *record) {
  return &summary->traces.items[record[RECORD_LAYOUTS[type].column_count - 1].number];
}

// Adds a summary of the same plan, and frees it. Its traces get the origin, unless that is NULL.
void summary_merge(Summary *into, Summary *from, const Origin *origin);

int64_t summary_step_count(const Summary *summary);
bool summary_has_device(const Summary *summary);
// The number of different ranks, in which no rank is one.
size_t summary_rank_count(const Summary *summary);
