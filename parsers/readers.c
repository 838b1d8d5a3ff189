#include "parsers/readers.h"

#include "parsers/builder/finish.h"
#include "parsers/chrome/matchers.h"

static bool read_sheets(const Reader *reader, Source *source, const Recipient *recipient, Error *error) {
  Sheets sheets = {0};
  bool succeeded = reader->read_sheets(source, &sheets, error) &&
                   recipient->take_sheets(recipient->context, &sheets, error);
  sheets_free(&sheets);
  return succeeded;
}

static bool read_traces(const Reader *reader, Source *source, const Recipient *recipient, Error *error) {
  TraceBuilder builder;
  builder_init(&builder, recipient);
  bool succeeded = reader->read_trace(source, &builder, error);
  if (source->was_cut && builder.trace.oddities.count[ODD_CUT_SHORT] == 0)
    builder_note(&builder, ODD_CUT_SHORT);
  succeeded = succeeded && builder_hand_over(&builder, error);
  builder_free(&builder);
  return succeeded;
}

bool input_read(Input *input, const Recipient *recipient, Error *error) {
  const Reader *reader = input->format.reader;
  return (reader->read_trace ? read_traces : read_sheets)(reader, input->source, recipient, error);
}

void readers_describe(Buffer *out) {
  buffer_printf(out, "%s scanner, gzip by %s", matcher_chosen().name, INFLATER_NAME);
}
