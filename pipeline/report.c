// tracecsv report: one summary gives all of its tables, so the input is read only once.
#include "analyzers/findings/findings.h"
#include "analyzers/tables/modules.h"
#include "analyzers/tables/replay.h"
#include "analyzers/tables/samples.h"
#include "pipeline/compared.h"

#define STACKS_BY(key) \
  { .by = (key), .metric = "wall", .per_step = true }

static const struct {
  const Tabulator *tabulator;
  Query query;
  bool is_required;
} PARTS[PART_COUNT] = {
    [PART_STEPS] = {&STEPS_TABLE, .is_required = true},
    [PART_TIMINGS] = {&TIMINGS_TABLE, {.columns = "wall_us", .per_step = true}, .is_required = true},
    [PART_KERNELS] = {&KERNELS_TABLE, .query = {.per_step = true}},
    [PART_CLASSES] = {&KERNELS_TABLE, .query = {.by = "class", .per_step = true}},
    [PART_GPUS] = {.tabulator = &GPU_TABLE},
    [PART_RANKS] = {.tabulator = &RANKS_TABLE},
    [PART_MEMORY_HOLDERS] = {.tabulator = &MEMORY_TABLE},
    [PART_FUNCTION_STACKS] = {&STACKS_TABLE, .query = STACKS_BY("function")},
    [PART_MODULE_STACKS] = {&STACKS_TABLE, .query = STACKS_BY("module")},
    [PART_ANNOTATION_STACKS] = {&STACKS_TABLE, .query = STACKS_BY("annotation")},
    [PART_OP_STACKS] = {&STACKS_TABLE, .query = STACKS_BY("phase,op")},
    [PART_GAPS] = {&GAPS_TABLE, .query = {.by = "cause", .per_step = true}},
    [PART_PATH] = {&PATH_TABLE, {.per_step = true}, .is_required = true},
    [PART_WHATIF] = {.tabulator = &WHATIF_TABLE},
};

typedef struct {
  const Request *request;
  Compared sides[2]; // without a baseline, only the second's summarizer is used
  size_t first_breakdown[PART_COUNT + 1];
  Diagnosis *diagnosis;
  Table path_by_rank;
} Reporter;

static bool plan_parts(Reporter *reporter, Error *error) {
  Plan *plan = &reporter->sides[AFTER].summarizer.plan;
  for (Part part = 0; part <= PART_WHATIF; part++) {
    if (!PARTS[part].tabulator->plan(&PARTS[part].query, plan, error))
      return false;
    for (size_t i = reporter->first_breakdown[part]; i < plan->grouping_count; i++)
      plan->groupings[i].is_optional = !PARTS[part].is_required;
    reporter->first_breakdown[part + 1] = plan->grouping_count;
  }
  plan->records |= RECORD_BIT(RECORDS_OF_CULPRITS) | RECORD_BIT(RECORDS_OF_SAMPLES) |
                   RECORD_BIT(RECORDS_OF_SPANS) | RECORD_BIT(RECORDS_OF_OUTLINES);
  return true;
}

static bool read_both_sides(Reporter *reporter, Error *error) {
  const Request *request = reporter->request;
  Compared *sides = reporter->sides;
  for (size_t side = 0; side < 2; side++)
    compared_plan_for_gate(&sides[side]);
  sides[AFTER].needs_traces = true;
  if (!compared_open_one(&sides[BEFORE], request->baseline_path, request, error))
    return false;
  if (compared_is_table(&sides[BEFORE]))
    return fail(error, "%s: --baseline takes traces or a baseline file; tracecsv diff compares tables",
                request->baseline_path);
  return compared_open(&sides[AFTER], &request->inputs, request, error) &&
         compared_read(sides, 2, request, error);
}

static bool read_inputs(Reporter *reporter, Error *error) {
  const Request *request = reporter->request;
  if (request->baseline_path)
    return read_both_sides(reporter, error);
  Summarizer *summarizer = &reporter->sides[AFTER].summarizer;
  Intake *intake = &summarizer->intake;
  TimelineOptions options = request->timeline;
  options.steady_steps_only = summarizer->keeps_types_apart = summarizer->sets_whole_traces_apart = true;
  summarizer_prepare(summarizer, &options, true);
  return intake_list(intake, &request->inputs, request, error) && intakes_read(&intake, 1, request, error);
}

// A part that the traces do not record stays empty.
static bool tabulate_part(Reporter *reporter, Summary *summary, Part part, Error *error) {
  Diagnosis *diagnosis = reporter->diagnosis;
  Table *table = &diagnosis->parts[part];
  size_t first = reporter->first_breakdown[part];
  Tabulation job = {&PARTS[part].query, summary, summary->breakdowns.items + first, table,
                    &diagnosis->findings.notes};
  bool is_lacking = (first < reporter->first_breakdown[part + 1] && job.breakdowns->lacking_sources > 0) ||
                    (part == PART_RANKS && summary_rank_count(summary) < 2);
  if (!is_lacking && PARTS[part].tabulator->tabulate(&job, error))
    return table_check_range(table, error);
  table_free(table);
  return !PARTS[part].is_required;
}

// The job's path leaves its breakdown as it was counted, by rank.
static bool tabulate_path_by_rank(Reporter *reporter, Summary *summary, Error *error) {
  Tabulation job = {&(Query){.by = "rank", .per_step = true}, summary,
                    summary->breakdowns.items + reporter->first_breakdown[PART_PATH], &reporter->path_by_rank,
                    &reporter->diagnosis->findings.notes};
  return PATH_TABLE.tabulate(&job, error);
}

static bool add_step_type(Diagnosis *diagnosis, const Summary *summary, Error *error) {
  Table *types = &diagnosis->parts[PART_STEP_TYPES], type = {0};
  Tabulation job = {&(Query){.by = "type"}, summary, NULL, &type, &diagnosis->findings.notes};
  bool succeeded = STEPS_TABLE.tabulate(&job, error);
  if (types->columns.count == 0)
    table_add_columns(types, type.columns.items, type.columns.count);
  table_copy_rows(types, &type);
  table_free(&type);
  add_samples(summary, &diagnosis->samples);
  return succeeded;
}

static bool add_step_types(Reporter *reporter, const Summary *main, Error *error) {
  const Summary *of_type = reporter->sides[AFTER].summarizer.of_type;
  bool succeeded = add_step_type(reporter->diagnosis, main, error);
  for (const Summary *other = of_type; other < of_type + STEP_TYPE_COUNT && succeeded; other++)
    if (other != main && other->traces.count > 0)
      succeeded = add_step_type(reporter->diagnosis, other, error);
  return succeeded;
}

static bool tabulate_parts(Reporter *reporter, Error *error) {
  Diagnosis *diagnosis = reporter->diagnosis;
  Summary *summary = summarizer_main_type(&reporter->sides[AFTER].summarizer);
  if (summary_step_count(summary) == 0)
    return fail(error, "there is no step to report on; tracecsv steps lists them");
  vec_each (facts, &summary->traces)
    if (diagnosis->device_name.count == 0 && facts->has_device && facts->hardware)
      buffer_add(&diagnosis->device_name, facts->hardware);
  for (Part part = 0; part < PART_WHATIF; part++)
    if (!tabulate_part(reporter, summary, part, error))
      return false;
  if (!tabulate_path_by_rank(reporter, summary, error) || !add_step_types(reporter, summary, error))
    return false;
  copy_records(summary, RECORDS_OF_OUTLINES, &diagnosis->parts[PART_MEMORY_LEVELS]);
  tabulate_modules(&diagnosis->parts[PART_MODULE_STACKS], &diagnosis->parts[PART_MODULES]);
  Forecast forecast = forecast_steps(summary);
  tabulate_fixes(&forecast, &diagnosis->parts[PART_WHATIF]);
  draw_findings(diagnosis, summary, &forecast, &reporter->path_by_rank);
  add_profiler_caveat(summary, &diagnosis->findings.notes);
  table_sort(&diagnosis->parts[PART_TIMINGS], &(SortKey){TIMINGS_FIRST_FIGURE + FIGURE_WALL, true}, 1);
  return true;
}

static bool compare(Reporter *reporter, Error *error) {
  Diagnosis *diagnosis = reporter->diagnosis;
  return compared_judge_and_diff(reporter->sides, reporter->request, &diagnosis->verdict, &diagnosis->change,
                                 &diagnosis->findings.notes, error);
}

// The report is passed around without what the program said on standard error.
static void describe_inputs(Reporter *reporter) {
  Diagnosis *diagnosis = reporter->diagnosis;
  const Census *census = &reporter->sides[AFTER].summarizer.intake.census;
  const Strings *paths = &reporter->request->inputs;
  const char *first = paths->count && strcmp(paths->items[0], "-") != 0 ? paths->items[0] : "standard input";
  buffer_add_utf8(&diagnosis->subject, slice_of(first));
  if (paths->count > 1)
    buffer_printf(&diagnosis->subject, " and %zu more", paths->count - 1);
  buffer_text(&diagnosis->subject);
  notes_add_all(&diagnosis->findings.notes, &census->notes);
  census_add_warnings(census, &diagnosis->warnings);
  notes_add_all(&diagnosis->findings.notes, &diagnosis->warnings);
}

bool answer_report(const Request *request, Result *result, Error *error) {
  Reporter reporter = {.request = request, .diagnosis = &result->diagnosis};
  bool succeeded = plan_parts(&reporter, error) && read_inputs(&reporter, error) &&
                   tabulate_parts(&reporter, error) && (!request->baseline_path || compare(&reporter, error));
  if (succeeded)
    describe_inputs(&reporter);
  table_free(&reporter.path_by_rank);
  compared_close(reporter.sides, 2, result);
  return succeeded;
}
