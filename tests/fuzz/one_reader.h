// Gives bytes to the one reader that a target is for, and runs an analysis on each trace that comes of them.
#pragma once

#include "analyzers/excerpt.h"
#include "parsers/builder/finish.h"
#include "parsers/formats.h"
#include "tests/fuzz/analyze.h"

typedef bool ReadTrace(Source *source, TraceBuilder *builder, Error *error);

static inline void read_and_analyze(ReadTrace *read_trace, const uint8_t *data, size_t size, size_t choice) {
  Source source = source_of(data, size);
  Analysis analysis;
  InputFormat format;
  Error error;
  analysis_start(&analysis, choice);
  if (choice / 16 % 2) // all that any command could ask for
    excerpt_needs(&analysis.needs);
  Recipient recipient = {&analysis.needs, 1, analysis_take_trace, .context = &analysis};
  TraceBuilder builder;
  builder_init(&builder, &recipient);
  if (detect_format(&source, &format, &error) && format.reader->read_trace == read_trace &&
      read_trace(&source, &builder, &error))
    builder_hand_over(&builder, &error);
  builder_free(&builder);
  analysis_free(&analysis);
  source_close(&source);
}
