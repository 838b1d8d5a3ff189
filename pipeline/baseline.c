// tracecsv baseline.
#include "analyzers/compare/baseline.h"
#include "pipeline/compared.h"

bool answer_baseline(const Request *request, Result *result, Error *error) {
  Compared side = {.rules.is_for_gate = true, .needs_traces = true};
  baseline_plan(&side.summarizer.plan);
  bool succeeded =
      compared_open(&side, &request->inputs, request, error) && compared_read(&side, 1, request, error);
  if (succeeded)
    baseline_table(&side.runs, &request->timeline, &result->table);
  if (succeeded && run_sets_count_runs(&side.runs) < 3)
    notes_add(&result->notes,
              "a gate can prove little against so few runs; record 4 or more, each in a fresh process");
  compared_close(&side, 1, result);
  return succeeded;
}
