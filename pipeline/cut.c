// tracecsv cut.
#include "analyzers/excerpt.h"
#include "parsers/builder/dialect.h"
#include "pipeline/intake.h"

typedef struct {
  Excerpt *excerpt;
  Pool ranks;
  Strings files; // by rank's id
} Cutting;

static bool cut_trace(const void *context, Timeline *timeline, void *part, Error *error) {
  (void)context;
  (void)error;
  excerpt_of_timeline(timeline, part);
  return true;
}

static bool merge(void *context, void *part, Origin origin, Error *error) {
  Cutting *cutting = context;
  Trace *trace = part;
  if (!trace_has_work(trace))
    return true;
  uint32_t id = pool_intern(&cutting->ranks, &trace->rank, sizeof trace->rank);
  if (id < cutting->files.count)
    return fail(error,
                "a cut holds one trace of each rank, and this has the same rank as %s; name the files of one "
                "run, or choose --steps that only one of them has",
                cutting->files.items[id]);
  vec_push(&cutting->files, origin.file);
  vec_push(&cutting->excerpt->traces, *trace);
  *trace = (Trace){0};
  return true;
}

static void release(void *part) {
  trace_free(part);
}

bool answer_cut(const Request *request, Result *result, Error *error) {
  Cutting cutting = {.excerpt = &result->excerpt};
  for (Arg arg = 0; arg < ARG_FIRST_CUSTOM; arg++)
    result->excerpt.arg_keys[arg] = dialect_arg_key(arg);
  Intake intake = {.consumer = {.timeline = request->timeline,
                                .part_size = sizeof(Trace),
                                .reduce_trace = cut_trace,
                                .merge = merge,
                                .release = release,
                                .context = &cutting}};
  intake.consumer.timeline.leaves_graphs_alone = true;
  excerpt_needs(&intake.consumer.needs);
  bool succeeded = intake_list(&intake, &request->inputs, request, error) &&
                   intakes_read((Intake *[]){&intake}, 1, request, error) &&
                   (cutting.files.count > 0 || fail(error, "no event passes all of the filters"));
  intake_close(&intake, result);
  pool_free(&cutting.ranks);
  vec_free(&cutting.files);
  return succeeded;
}
