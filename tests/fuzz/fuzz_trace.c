// Reads a trace in blocks of a size that the input picks, and runs one analysis on it.
#include "analyzers/analysis.h"
#include "parsers/builder/finish.h"
#include "parsers/chrome/reader.h"
#include "parsers/formats.h"
#include "tests/fuzz/fuzz.h"

static const struct {
  const Analyzer *analyzer;
  const char *by;
} ANALYSES[] = {{&TIMINGS_ANALYZER, NULL},  {&TIMINGS_ANALYZER, "shape,annotation,step,thread,stream"},
                {&STACKS_ANALYZER, NULL},   {&STACKS_ANALYZER, "op"},
                {&STEPS_ANALYZER, NULL},    {&GPU_ANALYZER, NULL},
                {&KERNELS_ANALYZER, NULL},  {&MEMORY_ANALYZER, NULL},
                {&ROOFLINE_ANALYZER, NULL}, {&RANKS_ANALYZER, NULL},
                {&EVENTS_ANALYZER, NULL}};

static bool take_trace(void *analysis, Trace *trace, Error *error) {
  Timeline timeline = {
      .trace = trace, .options = &(TimelineOptions){0}, .origin.file = "input", .threads = 1};
  bool added = trace_has_work(trace) && analysis_add_trace(analysis, &timeline, error);
  timeline_free(&timeline);
  return added;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t choice = size % COUNT_OF(ANALYSES);
  Source source = source_of(data, size);
  Analysis analysis;
  TraceNeeds needs = {0};
  InputFormat format;
  Error error;
  REQUIRE(analysis_start(&analysis, ANALYSES[choice].analyzer,
                         (Query){.by = ANALYSES[choice].by, .columns = "all"}, &needs, &error));
  Recipient recipient = {&needs, 1, take_trace, .context = &analysis};
  TraceBuilder builder;
  builder_init(&builder, &recipient);
  if (detect_format(&source, &format, &error) && format.reader->read_trace == chrome_read &&
      chrome_read_with(&source, &builder, matcher_named(size % 2 ? "portable" : NULL).match_events,
                       64 + size * 37 % 1000, &error) &&
      builder_hand_over(&builder, &error) && analysis_finish(&analysis, &error))
    require_valid_output(&analysis.table);
  builder_free(&builder);
  analysis_free(&analysis);
  source_close(&source);
  return 0;
}
