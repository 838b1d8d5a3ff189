#include "pipeline/views.h"

#include "pipeline/arrange.h"
#include "pipeline/summarizer.h"

static bool tabulate_view(const Request *request, Summary *summary, size_t view, Result *result,
                          Error *error) {
  Tabulation job = {&request->query, summary, &summary->breakdowns.items[view], &result->table,
                    &result->notes};
  return TIMINGS_TABLE.tabulate(&job, error) && arrange_table(&result->table, request, &result->notes, error);
}

bool answer_timings_views(const Request *requests, Result *results, size_t count, Error *error) {
  Summarizer summarizer = {0};
  Intake *intake = &summarizer.intake;
  bool succeeded = true;
  for (size_t view = 0; view < count && succeeded; view++)
    succeeded = TIMINGS_TABLE.plan(&requests[view].query, &summarizer.plan, error);
  summarizer_prepare(&summarizer, &requests->timeline, false);
  succeeded = succeeded && intake_list(intake, &requests->inputs, requests, error) &&
              intakes_read(&intake, 1, requests, error);
  for (size_t view = 0; view < count && succeeded; view++)
    succeeded =
        tabulate_view(&requests[view], summarizer_main_type(&summarizer), view, &results[view], error);
  summarizer_close(&summarizer, results);
  return succeeded;
}

bool check_timings_view(const Request *request, Error *error) {
  Plan plan = {0};
  if (!TIMINGS_TABLE.plan(&request->query, &plan, error))
    return false;
  Summary empty;
  Result result = {0};
  summary_init(&empty, &plan);
  bool is_valid = tabulate_view(request, &empty, 0, &result, error);
  result_free(&result);
  summary_free(&empty);
  return is_valid;
}
