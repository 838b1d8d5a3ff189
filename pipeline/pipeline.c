#include "pipeline/pipeline.h"

#include "parsers/classes.h"
#include "parsers/readers.h"

void result_free(Result *result) {
  pool_free(&result->warnings);
  vec_free(&result->counts);
  vec_free(&result->command_output);
  pool_free(&result->notes);
  table_free(&result->table);
  table_free(&result->printed);
  report_free(&result->report);
  diagnosis_free(&result->diagnosis);
  graphs_free(&result->graphs);
  excerpt_free(&result->excerpt);
  vec_free(&result->summary_file);
}

bool pipeline_answer(Answer *answer, const Request *request, Result *result, Error *error) {
  if (!request->classes_path)
    return answer(request, result, error);
  ClassRules classes = {0};
  Request with_classes = *request;
  with_classes.timeline.classes = &classes;
  bool succeeded =
      class_rules_read(&classes, request->classes_path, error) && answer(&with_classes, result, error);
  class_rules_free(&classes);
  return succeeded;
}

void pipeline_describe(Buffer *out) {
  readers_describe(out);
}
