// tracecsv history.
#include "analyzers/compare/history.h"
#include "pipeline/arrange.h"
#include "pipeline/compared.h"

static bool read_baselines(Compared *sides, const Request *request, Error *error) {
  if (request->inputs.count < 2)
    return fail(error,
                "history takes two baseline files or more, the oldest first; tracecsv baseline makes them");
  for (size_t i = 0; i < request->inputs.count; i++) {
    compared_plan_for_gate(&sides[i]);
    if (!compared_open_one(&sides[i], request->inputs.items[i], request, error))
      return false;
    if (compared_is_table(&sides[i]))
      return fail(error, "%s: history takes baseline files or traces, and this is a table of totals",
                  request->inputs.items[i]);
    // There may be more baselines than open files are allowed, so each is read by itself.
    if (!compared_read(&sides[i], 1, request, error))
      return false;
  }
  return true;
}

bool answer_history(const Request *request, Result *result, Error *error) {
  static const double USUAL_THRESHOLD_PCT = 0.5;
  size_t count = request->inputs.count;
  Compared *sides = NEW_ZEROED(Compared, count);
  bool succeeded = read_baselines(sides, request, error);
  if (succeeded) {
    HistoryEntry *entries = NEW_ARRAY(HistoryEntry, count);
    Pool files = {0};
    Buffer name = {0};
    for (size_t i = 0; i < count; i++, name.count = 0) {
      buffer_add_utf8(&name, slice_of(request->inputs.items[i]));
      entries[i] = (HistoryEntry){pool_keep(&files, buffer_text(&name)), &sides[i].runs};
    }
    double percent = request->threshold_pct > 0 ? request->threshold_pct : USUAL_THRESHOLD_PCT;
    history_of(entries, count, percent / 100, &result->table, &result->report);
    succeeded = arrange_table(&result->table, request, &result->notes, error);
    vec_free(&name);
    pool_free(&files);
    free(entries);
  }
  compared_close(sides, count, result);
  free(sides);
  return succeeded;
}
