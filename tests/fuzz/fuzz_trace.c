// Reads a trace in blocks of a size that the input picks, and runs one analysis on it.
#include "parsers/builder/finish.h"
#include "parsers/chrome/reader.h"
#include "parsers/formats.h"
#include "tests/fuzz/analyze.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = source_of(data, size);
  Analysis analysis;
  InputFormat format;
  Error error;
  analysis_start(&analysis, size);
  Recipient recipient = {&analysis.needs, 1, analysis_take_trace, .context = &analysis};
  TraceBuilder builder;
  builder_init(&builder, &recipient);
  if (detect_format(&source, &format, &error) && format.reader->read_trace == chrome_read &&
      chrome_read_with(&source, &builder, matcher_named(size % 2 ? "portable" : NULL).match_events,
                       64 + size * 37 % 1000, &error))
    builder_hand_over(&builder, &error);
  builder_free(&builder);
  analysis_free(&analysis);
  source_close(&source);
  return 0;
}
