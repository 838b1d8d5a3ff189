// tracecsv path, gaps and whatif.
#include "analyzers/replay/scaling.h"
#include "analyzers/tables/replay.h"
#include "pipeline/tables.h"

// These describe a mean step, as --per-step does.
static Request for_mean_step(const Request *request) {
  Request mean = *request;
  mean.query.per_step = mean.timeline.steady_steps_only = true;
  return mean;
}

bool answer_path(const Request *request, Result *result, Error *error) {
  Request mean = for_mean_step(request);
  return answer_with(&PATH_TABLE, &(Summarizer){0}, &mean, result, error);
}

bool answer_gaps(const Request *request, Result *result, Error *error) {
  return answer_with(&GAPS_TABLE, &(Summarizer){0}, request, result, error);
}

bool answer_whatif(const Request *request, Result *result, Error *error) {
  Request mean = for_mean_step(request);
  Scaling scaling = {0};
  mean.query.scaling = mean.timeline.scaling = request->scales.count > 0 ? &scaling : NULL;
  bool succeeded = scaling_parse(&request->scales, request->timeline.classes, &scaling, error) &&
                   answer_with(&WHATIF_TABLE, &(Summarizer){0}, &mean, result, error);
  scaling_free(&scaling);
  return succeeded;
}
