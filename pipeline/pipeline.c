#include "pipeline/pipeline.h"

#include "parsers/readers.h"

void result_free(Result *result) {
  pool_free(&result->warnings);
  vec_free(&result->counts);
  pool_free(&result->notes);
  table_free(&result->table);
  table_free(&result->printed);
  report_free(&result->report);
  diagnosis_free(&result->diagnosis);
  graphs_free(&result->graphs);
}

void pipeline_describe(Buffer *out) {
  readers_describe(out);
}
