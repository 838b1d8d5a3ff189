#include "parsers/totals.h"

#include "parsers/graph/graph_text.h"
#include "parsers/summary/csv_sheets.h"
#include "parsers/summary/printed_tables.h"

static bool check_has_rows(Slice head, const Sheets *sheets, Error *error) {
  if (sheets->row_count > 0)
    return true;
  if (slice_find(head, "\"traceEvents\""))
    return fail(error,
                "there is other text before the trace; remove it, or write the trace to a file of its own");
  if (text_holds_graph(head))
    return fail(error, "this holds a TorchScript graph, which has no timings; read it with tracecsv graph");
  if (sheets->list.count > 0)
    return fail(error, "nothing was recorded: the table has no whole rows");
  return fail(error, "found no trace, no table printed by key_averages().table() and no timings CSV; see "
                     "tracecsv --help, or tracecsv graph for a TorchScript graph");
}

bool totals_csv_recognizes(Slice head) {
  return csv_find_delimiter(head) != '\0';
}

bool totals_read_csv(Source *source, Sheets *sheets, Error *error) {
  Slice head = source_head(source);
  return csv_read_sheets(source, csv_find_delimiter(head), sheets, error) &&
         check_has_rows(head, sheets, error);
}

bool totals_read_text(Source *source, Sheets *sheets, Error *error) {
  return printed_tables_read(source, sheets, error) && check_has_rows(source_head(source), sheets, error);
}
