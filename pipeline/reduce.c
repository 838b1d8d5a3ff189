// tracecsv reduce: counts each trace in every way that the catalog lists, and stores the results.
#include "analyzers/reduce/reduce.h"
#include "analyzers/timeline/selection.h"
#include "base/parallel.h"
#include "parsers/stored/breakdowns.h"
#include "parsers/stored/reader.h"
#include "parsers/stored/records.h"
#include "pipeline/catalog.h"
#include "pipeline/intake.h"
#include "pipeline/stored_piece.h"

typedef struct {
  Catalog catalog;
  const char *filters;
  Buffer *file;
  Defects told; // by the traces in the file
} Reducer;

typedef struct {
  StoredTrace stored;
  About about;
  Defects defects;
} Reduced;

// The counting of one part's breakdowns and, as the last task, of its records.
typedef struct {
  Timeline *timeline;
  const Scope *scope;
  const char *scope_name;
  StoredTrace *stored;
  Buffer part;
  pthread_mutex_t lock; // of `stored`
} Counting;

static void count(void *context, size_t task) {
  Counting *counting = context;
  const Scope *scope = counting->scope;
  Plan plan = {.records = task == 0 ? scope->records : 0};
  if (task > 0)
    plan_add(&plan, scope->groupings.items[task - 1]);
  Summary summary;
  Error refusal;
  bool is_counted = reduce_trace(counting->timeline, &plan, &summary, &refusal);
  pthread_mutex_lock(&counting->lock);
  if (task == 0)
    store_records(counting->stored, counting->part.items, &summary);
  else
    store_breakdown(counting->stored, counting->part.items, summary.breakdowns.items,
                    is_counted ? NULL : refusal.message);
  pthread_mutex_unlock(&counting->lock);
  summary_free(&summary);
}

static bool store_part(void *context, StepType type) {
  Counting *counting = context;
  counting->part.count = 0;
  buffer_add(&counting->part, counting->scope_name);
  add_part_name(&counting->part, type);
  parallel_for(counting->timeline->threads, counting->scope->groupings.count + 1, count, counting);
  return true;
}

static void store_parts(Reduced *reduced, Timeline *timeline, const Scope *scope, const char *name) {
  Counting counting = {timeline, scope, name, &reduced->stored, .lock = PTHREAD_MUTEX_INITIALIZER};
  if (scope->keeps_types_apart)
    timeline_for_each_type(timeline, store_part, &counting);
  else
    store_part(&counting, STEP_TYPE_COUNT);
  vec_free(&counting.part);
}

// `opened` has mended the trace, which is done only once.
static bool store_scope(Reduced *reduced, const Timeline *opened, const Scope *scope, Error *error) {
  TimelineOptions options = *opened->options;
  options.only_marked_steps = scope->only_marked_steps;
  options.steady_steps_only = scope->steady_steps_only;
  options.ignores_line_numbers = scope->ignores_line_numbers;
  Buffer name = {0};
  scope_name(&options, &reduced->about, &name);
  options.only_marked_steps &= opened->options->only_marked_steps;
  Timeline timeline;
  timeline_init(&timeline, opened->trace, &options, opened->threads);
  timeline.mending = opened->mending;
  timeline.replays = opened->replays;
  CensusEntry entry = {0};
  bool succeeded = census_entry_of_trace(&entry, &timeline, !scope->only_marked_steps, error);
  if (succeeded) {
    store_census(&reduced->stored, name.items, &entry);
    store_parts(reduced, &timeline, scope, name.items);
  }
  census_entry_free(&entry);
  timeline_free(&timeline);
  vec_free(&name);
  return succeeded;
}

static bool reduce_in_every_way(const void *context, Timeline *timeline, void *part, Error *error) {
  const Reducer *reducer = context;
  const Trace *trace = timeline->trace;
  Reduced *reduced = part;
  reduced->defects = trace->defects;
  reduced->about = (About){.filters = reducer->filters,
                           .has_work = true,
                           .has_python = trace->frames.count > 0 || trace->host.args[ARG_CALL_STACK]};
  vec_each (scope,
            reduced->about.has_python ? &reducer->catalog.with_python : &reducer->catalog.without_python)
    if (!store_scope(reduced, timeline, scope, error))
      return false;
  return true;
}

static void add_to_file(Buffer *file, Reduced *reduced) {
  Buffer bytes = {0};
  store_about(&reduced->stored, &reduced->about, &reduced->defects);
  stored_trace_write(&reduced->stored, &bytes);
  summary_file_add(file, buffer_slice(&bytes));
  vec_free(&bytes);
}

static void describe_part(void *part, const Piece *piece) {
  Reduced *reduced = part;
  reduced->about.label = piece->entry.label;
  reduced->about.subfolder = piece->entry.subfolder;
  reduced->about.may_be_front_end = piece->may_be_front_end;
  reduced->about.fingerprint = piece->fingerprint;
}

static bool merge(void *context, void *part, Origin origin, Error *error) {
  (void)origin, (void)error;
  Reducer *reducer = context;
  Reduced *reduced = part;
  defects_merge(&reducer->told, &reduced->defects);
  add_to_file(reducer->file, reduced);
  return true;
}

static void release(void *part) {
  stored_trace_free(&((Reduced *)part)->stored);
}

// A loss that left no trace, such as a rank that recorded nothing, must reach whoever reads the summary.
static void add_other_defects(Reducer *reducer, const Census *census) {
  for (Defect defect = 0; defect < DEFECT_COUNT; defect++) {
    if (census->defects.count[defect] <= reducer->told.count[defect])
      continue;
    Reduced rest = {.about.label = census->first_file[defect]};
    rest.defects.count[defect] = census->defects.count[defect] - reducer->told.count[defect];
    rest.defects.first_place[defect] = census->defects.first_place[defect];
    add_to_file(reducer->file, &rest);
    release(&rest);
  }
}

bool answer_reduce(const Request *request, Result *result, Error *error) {
  Buffer filters = {0};
  Reducer reducer = {.filters = describe_filters(&request->timeline, &filters),
                     .file = &result->summary_file};
  bool succeeded = catalog_init(&reducer.catalog, request, error);
  Intake intake = {.consumer = {.needs = reducer.catalog.needs,
                                .timeline = request->timeline,
                                .part_size = sizeof(Reduced),
                                .reduce_trace = reduce_in_every_way,
                                .merge = merge,
                                .release = release,
                                .context = &reducer,
                                .describe_part = describe_part}};
  selection_needs(&request->timeline, &intake.consumer.needs);
  intake.consumer.timeline.only_marked_steps = !options_choose_steps(&request->timeline);
  summary_file_begin(reducer.file);
  succeeded = succeeded && intake_list(&intake, &request->inputs, request, error) &&
              intakes_read((Intake *[]){&intake}, 1, request, error);
  add_other_defects(&reducer, &intake.census);
  summary_file_end(reducer.file);
  intake_close(&intake, result);
  catalog_free(&reducer.catalog);
  vec_free(&filters);
  return succeeded;
}
