// A summary's framing, and then the cells of its tables, which zlib's checksum would keep the fuzzer from.
#include "parsers/stored/breakdowns.h"
#include "parsers/stored/records.h"
#include "tests/fuzz/fuzz.h"

#include <zlib.h>

static void recall_all(Slice bytes) {
  StoredTrace stored = {0};
  Error error;
  if (stored_trace_open(&stored, bytes, &error)) {
    Plan plan = {.records = RECORD_BIT(RECORDS_OF_STEPS)};
    plan_add(&plan, (Grouping){.meaning = ROWS_OF_EVENTS});
    plan_add(&plan, (Grouping){ROWS_OF_FRAMES, .nesting = BY_STACK, .depth = 2});
    Summary summary;
    summary_init(&summary, &plan);
    recall_records(&stored, "p", &summary, &error);
    vec_each (breakdown, &summary.breakdowns)
      recall_breakdown(&stored, "p", 0, breakdown, &error);
    summary_free(&summary);
  }
  stored_trace_free(&stored);
}

static void add_table(Buffer *out, const char *names, Slice text) {
  uLongf length = compressBound(slice_length(text));
  Bytef *packed = NEW_ARRAY(Bytef, length);
  compress2(packed, &length, (const Bytef *)text.begin, slice_length(text), Z_NO_COMPRESSION);
  buffer_printf(out, "%lu\t%zu\t%s\n", length, slice_length(text), names);
  buffer_append(out, (const char *)packed, length);
  free(packed);
}

#define EVENTS "p/rows 0 details 0 depth 0"
#define FRAMES "p/rows 3 details 0 depth 0 of stack"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char TEXTS[] = "a\0op\0kernel";
  Slice input = {(const char *)data, (const char *)data + size};
  recall_all(input);
  Buffer bytes = {0};
  add_table(&bytes, "texts", (Slice){TEXTS, TEXTS + sizeof TEXTS});
  add_table(&bytes, EVENTS "/outline\t" FRAMES "/outline", slice_of("self_cpu\t1\n"));
  add_table(&bytes, "p/facts\tp/steps\t" EVENTS "\t" EVENTS "/durations\t" FRAMES, input);
  recall_all(buffer_slice(&bytes));
  vec_free(&bytes);
  return 0;
}
