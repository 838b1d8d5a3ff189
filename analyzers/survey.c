#include "analyzers/survey.h"

#define STACKS_BY(mode) \
  { .by = (mode), .metric = "wall", .per_step = true }

static const char NO_MEMORY[] = "to see memory, record with torch.profiler.profile(profile_memory=True)";

static const struct {
  const Analyzer *analyzer;
  Query query;
  bool is_required;
  const char *if_lacking;
} PLAN[PART_COUNT] = {
    [PART_STEPS] = {.analyzer = &STEPS_ANALYZER, .is_required = true},
    [PART_TIMINGS] = {.analyzer = &TIMINGS_ANALYZER,
                      .query = {.columns = "wall_us", .per_step = true},
                      .is_required = true},
    [PART_KERNELS] = {.analyzer = &KERNELS_ANALYZER, .query = {.per_step = true}},
    [PART_GPUS] = {.analyzer = &GPU_ANALYZER},
    [PART_RANKS] = {.analyzer = &RANKS_ANALYZER},
    [PART_MEMORY_HOLDERS] = {.analyzer = &MEMORY_ANALYZER},
    [PART_MEMORY_LEVELS] = {.analyzer = &MEMORY_ANALYZER,
                            .query = {.as_timeline = true},
                            .if_lacking = NO_MEMORY},
    [PART_FUNCTION_STACKS] = {.analyzer = &STACKS_ANALYZER,
                              .query = STACKS_BY("function"),
                              .if_lacking = "to see your own code in the flame graph, record with "
                                            "torch.profiler.profile(with_stack=True)"},
    [PART_MODULE_STACKS] = {.analyzer = &STACKS_ANALYZER, .query = STACKS_BY("module")},
    [PART_ANNOTATION_STACKS] = {.analyzer = &STACKS_ANALYZER, .query = STACKS_BY("annotation")},
    [PART_OP_STACKS] = {.analyzer = &STACKS_ANALYZER, .query = STACKS_BY("op")},
};

bool survey_start(Survey *survey, Overview *overview, TraceNeeds *needs, Error *error) {
  *survey = (Survey){.overview = overview};
  for (Part part = 0; part < PART_COUNT; part++)
    if (!analysis_start(&survey->analyses[part], PLAN[part].analyzer, PLAN[part].query, needs, error))
      return false;
  return true;
}

bool survey_add_trace(void *context, Timeline *timeline, Error *error) {
  Survey *survey = context;
  const Trace *trace = timeline->trace;
  if (survey->overview->device_name.count == 0 && trace->device.count > 0)
    buffer_add(&survey->overview->device_name, trace_text(trace, trace->device_name));
  for (Part part = 0; part < PART_COUNT; part++) {
    if (!survey->is_lacking[part])
      survey->is_lacking[part] = !analysis_add_trace(&survey->analyses[part], timeline, error);
    if (survey->is_lacking[part] && PLAN[part].is_required)
      return false;
  }
  return true;
}

bool survey_finish(Survey *survey, Error *error) {
  Overview *overview = survey->overview;
  survey->is_lacking[PART_RANKS] |= pool_count(&survey->analyses[PART_RANKS].ranks) < 2;
  if (survey->analyses[PART_STEPS].table.row_count == 0)
    return fail(error, "there is no step to report on; tracecsv steps lists them");
  for (Part part = 0; part < PART_COUNT; part++) {
    Analysis *analysis = &survey->analyses[part];
    if (survey->is_lacking[part] || !analysis_finish(analysis, error)) {
      if (PLAN[part].is_required)
        return false;
      if (PLAN[part].if_lacking)
        notes_add(&overview->findings.notes, "%s", PLAN[part].if_lacking);
      continue;
    }
    if (!table_check_range(&analysis->table, error))
      return false;
    notes_add_all(&overview->findings.notes, &analysis->notes);
    overview->parts[part] = analysis->table;
    analysis->table = (Table){0};
  }
  Table *timings = &overview->parts[PART_TIMINGS];
  table_sort(timings, &(SortKey){table_find_column(timings, slice_of("wall_us")), true}, 1);
  return true;
}

void survey_free(Survey *survey) {
  for (Part part = 0; part < PART_COUNT; part++)
    analysis_free(&survey->analyses[part]);
}
