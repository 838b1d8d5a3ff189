#include "analyzers/reduce/reduce.h"

#include "analyzers/classify/op_roles.h"
#include "analyzers/classify/shape_text.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/replay/fixes.h"
#include "analyzers/timeline/costs.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/wall.h"
#include "base/parallel.h"

static CountRows *const COUNTERS[] = {
    [ROWS_OF_EVENTS] = count_events, [ROWS_OF_KERNELS] = count_kernels, [ROWS_OF_COSTS] = count_costs,
    [ROWS_OF_FRAMES] = count_frames, [ROWS_OF_PATH] = count_path,       [ROWS_OF_GAPS] = count_gaps};

static const struct {
  AddRecords *add; // NULL if another adds them
  AddNeeds *needs; // may be NULL
} RECORDERS[RECORD_TYPE_COUNT] = {
    [RECORDS_OF_STEPS] = {add_step_records, step_records_needs},
    [RECORDS_OF_DEVICES] = {add_device_records, NULL},
    [RECORDS_OF_COLLECTIVES] = {add_collective_records, collective_records_needs},
    [RECORDS_OF_HOLDERS] = {add_holder_records, holder_records_needs},
    [RECORDS_OF_LEVELS] = {add_level_records, level_records_needs},
    [RECORDS_OF_GAPS] = {add_gap_records, backward_needs},
    [RECORDS_OF_FORECASTS] = {add_forecast_records, fixes_needs},
    [RECORDS_OF_CULPRITS] = {NULL, culprit_records_needs},
    [RECORDS_OF_SAMPLES] = {add_sample_records, sample_records_needs},
    [RECORDS_OF_OUTLINES] = {add_outline_records, level_records_needs},
};

static void grouping_needs(const Grouping *grouping, TraceNeeds *needs) {
  for (size_t i = 0; i < grouping->by.count; i++)
    dimension_needs(grouping->by.items[i], needs);
  if (grouping->meaning == ROWS_OF_FRAMES) {
    backward_needs(needs);
    if (grouping->nesting != DIMENSION_COUNT)
      dimension_needs(grouping->nesting, needs);
  }
  if (grouping->meaning == ROWS_OF_PATH || grouping->meaning == ROWS_OF_GAPS)
    dependencies_needs(needs);
  if (grouping->meaning == ROWS_OF_KERNELS)
    needs->args |= ARG_BIT(ARG_BYTES);
  if (grouping->meaning == ROWS_OF_COSTS || grouping->details & WITH_FLOPS)
    costs_needs(needs);
  if (grouping->details & WITH_WALL)
    wall_needs(needs);
  if (grouping->details & WITH_AWAITED_BACKWARD)
    backward_needs(needs);
  if (grouping->details & WITH_MEMORY) {
    needs->memory = true;
    needs->args |= ARG_BIT(ARG_BYTES) | ARG_BIT(ARG_DEVICE_TYPE);
  }
  if (grouping->details & WITH_LAUNCH_SETTINGS)
    needs->args |= ARG_BIT(ARG_GRID) | ARG_BIT(ARG_BLOCK) | ARG_BIT(ARG_REGISTERS) |
                   ARG_BIT(ARG_SHARED_MEMORY) | ARG_BIT(ARG_OCCUPANCY);
}

void plan_needs(const Plan *plan, TraceNeeds *needs) {
  for (size_t i = 0; i < plan->grouping_count; i++)
    grouping_needs(&plan->groupings[i], needs);
  for (RecordType type = 0; type < RECORD_TYPE_COUNT; type++)
    if (plan->records & RECORD_BIT(type) && RECORDERS[type].needs)
      RECORDERS[type].needs(needs);
}

// Without the weights, which are the model's and not the workload's.
static const char *keep_input_shape(Pool *texts, const Trace *trace, uint32_t op) {
  Shape input = shape_of_input(trace_arg_text(trace, &trace->host, ARG_SHAPES, op),
                               op_info(trace_text(trace, trace->host.name[op])).data);
  Buffer text = {0};
  for (size_t i = 0; i < input.rank; i++)
    buffer_printf(&text, "%s%jd%s", i ? ", " : "[", (intmax_t)input.sizes[i], i + 1 == input.rank ? "]" : "");
  const char *kept = input.rank ? pool_keep(texts, buffer_text(&text)) : NULL;
  vec_free(&text);
  return kept;
}

// Of the selected step with the median amount of input, so that a short last batch does not stand for all.
static void add_workload(Timeline *timeline, Summary *summary, TraceFacts *facts) {
  const Steps *steps = timeline_steps(timeline);
  const bool *selected = timeline_selection(timeline)->steps;
  int64_t *amounts = NEW_ARRAY(int64_t, steps->list.count);
  Rows candidates = {0};
  for (uint32_t i = 0; i < steps->list.count; i++) {
    amounts[i] = max_i64(steps->list.items[i].tokens, steps->list.items[i].batch_size);
    if (is_selected(selected, i))
      vec_push(&candidates, i);
  }
  sort_rows_by(candidates.items, candidates.count, amounts);
  if (candidates.count > 0) {
    const Trace *trace = timeline->trace;
    const Step *step = &steps->list.items[candidates.items[candidates.count / 2]];
    facts->batch_size = step->batch_size;
    facts->tokens = step->tokens;
    if (step->first_op != NONE)
      facts->shapes = keep_input_shape(&summary->texts, trace, step->first_op);
  }
  free(amounts);
  vec_free(&candidates);
}

static void add_facts(Timeline *timeline, Summary *summary) {
  const Trace *trace = timeline->trace;
  TraceFacts *facts = summary_add_trace(summary);
  facts->rank = trace->rank;
  facts->world_size = trace->world_size;
  facts->hardware =
      trace->device_name ? pool_keep(&summary->texts, trace_text(trace, trace->device_name)) : NULL;
  facts->settings = trace->settings;
  facts->has_device = trace->device.count > 0;
  facts->has_launches = timeline_launches(timeline)->kernel_launches.count > 0;
  facts->has_memory = trace->memory.count > 0;
  facts->marks_steps = timeline_steps(timeline)->exist;
  facts->step_rule = timeline_steps(timeline)->rule;
  facts->step_count = (int64_t)timeline_selection(timeline)->step_count;
  facts->elapsed = timeline_selection(timeline)->elapsed;
  add_workload(timeline, summary, facts);
}

static bool fill_breakdown(Timeline *timeline, Breakdown *breakdown, Error *error) {
  // The merge gives rows the values that a trace cannot know of itself.
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (dimension_is(dimension, OF_ORIGIN))
      dimensions_remove(&breakdown->grouping.by, dimension);
  RowFinder finder;
  bool succeeded = row_finder_init(&finder, timeline, breakdown, error) &&
                   COUNTERS[breakdown->grouping.meaning](&finder, error);
  row_finder_free(&finder);
  vec_each (row, &breakdown->rows)
    row->trace_parts = 1;
  breakdown->sources = 1;
  return succeeded;
}

typedef struct {
  AddRecords *add_records; // or NULL, for the breakdown
  size_t breakdown;
} Task;

typedef struct {
  Timeline *timeline;
  Summary *summary;
  Vec(Task) tasks;
  Error *errors; // by breakdown; empty for one that succeeded
} Reduction;

static void queue_records(Reduction *reduction, unsigned records) {
  for (RecordType type = 0; type < RECORD_TYPE_COUNT; type++)
    if (records & RECORD_BIT(type) && RECORDERS[type].add)
      vec_push(&reduction->tasks, (Task){RECORDERS[type].add, 0});
}

// The replay is the longest task, and goes first. Other threads begin with the sums, which need none of its
// parts, and end with short tasks, so that all finish together.
static void queue_tasks(Reduction *reduction, const Plan *plan) {
  static const RowMeaning ORDER[] = {ROWS_OF_EVENTS, ROWS_OF_KERNELS, ROWS_OF_COSTS,
                                     ROWS_OF_PATH,   ROWS_OF_FRAMES,  ROWS_OF_GAPS};
  _Static_assert(COUNT_OF(ORDER) == COUNT_OF(COUNTERS), "each meaning has its turn");
  queue_records(reduction, plan->records & RECORD_BIT(RECORDS_OF_FORECASTS));
  for (size_t turn = 0; turn < COUNT_OF(ORDER); turn++)
    for (size_t i = 0; i < plan->grouping_count; i++)
      if (plan->groupings[i].meaning == ORDER[turn])
        vec_push(&reduction->tasks, (Task){NULL, i});
  queue_records(reduction, plan->records & ~RECORD_BIT(RECORDS_OF_FORECASTS));
}

static void run_task(void *context, size_t turn) {
  const Reduction *reduction = context;
  Summary *summary = reduction->summary;
  Task task = reduction->tasks.items[turn];
  Error *error = &reduction->errors[task.breakdown];
  if (task.add_records)
    task.add_records(reduction->timeline, summary);
  else if (fill_breakdown(reduction->timeline, &summary->breakdowns.items[task.breakdown], error))
    error->message[0] = '\0';
}

void reduce_ahead(Timeline *timeline, const Plan *plan) {
  for (size_t i = 0; i < plan->grouping_count; i++) {
    if (plan->groupings[i].details & WITH_WALL) {
      timeline_backward(timeline);
      timeline_activity(timeline);
    }
  }
  if (plan->records & RECORD_BIT(RECORDS_OF_FORECASTS))
    timeline_works(timeline);
}

bool reduce_trace(Timeline *timeline, const Plan *plan, Summary *summary, Error *error) {
  summary_init(summary, plan);
  add_facts(timeline, summary);
  Reduction reduction = {timeline, summary, .errors = NEW_ZEROED(Error, plan->grouping_count)};
  queue_tasks(&reduction, plan);
  parallel_for(timeline_useful_threads(timeline), reduction.tasks.count, run_task, &reduction);
  vec_free(&reduction.tasks);
  size_t failed = 0;
  while (failed < plan->grouping_count && !reduction.errors[failed].message[0])
    failed++;
  if (failed < plan->grouping_count)
    *error = reduction.errors[failed];
  free(reduction.errors);
  return failed == plan->grouping_count;
}
