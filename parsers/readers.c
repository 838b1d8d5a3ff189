#include "parsers/readers.h"

#include "parsers/summary/csv_sheets.h"
#include "parsers/summary/printed_tables.h"
#include "parsers/trace/matchers.h"
#include "parsers/trace/reader.h"

static bool refuse_text(const Input *input, const Sheets *sheets, Error *error) {
  if (input->format.mentions_a_trace)
    return fail(error,
                "there is other text before the trace; remove it, or write the trace to a file of its own");
  if (input->format.mentions_a_graph)
    return fail(error, "this holds a TorchScript graph, which has no timings; read it with tracecsv graph");
  if (sheets->list.count > 0)
    return fail(error, "nothing was recorded: the table has no whole rows");
  return fail(error, "found no trace, no table printed by key_averages().table() and no timings CSV; see "
                     "tracecsv --help, or tracecsv graph for a TorchScript graph");
}

static bool read_sheets(const Input *input, const Recipient *recipient, Error *error) {
  Sheets sheets = {0};
  bool succeeded = (input->format.type == INPUT_CSV
                        ? csv_read_sheets(input->source, input->format.delimiter, &sheets, error)
                        : printed_tables_read(input->source, &sheets, error)) &&
                   (sheets.row_count > 0 || refuse_text(input, &sheets, error)) &&
                   recipient->take_sheets(recipient->context, &sheets, error);
  sheets_free(&sheets);
  return succeeded;
}

bool input_read(Input *input, const Recipient *recipient, Error *error) {
  ReadOptions options = {.needs = recipient->needs,
                         .match_events = matcher_named(getenv("TRACECSV_VECTOR")).match_events,
                         .threads = recipient->threads,
                         .take_trace = recipient->take_trace,
                         .context = recipient->context};
  return input->format.type == INPUT_TRACE ? read_traces(input->source, &options, error)
                                           : read_sheets(input, recipient, error);
}
