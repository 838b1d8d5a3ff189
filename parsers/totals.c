#include "parsers/totals.h"

#include "parsers/graph/graph_text.h"
#include "parsers/refusals.h"
#include "parsers/summary/csv_tables.h"
#include "parsers/summary/printed_tables.h"

// A header with one of our columns, above a ruler.
static bool is_own_table(Slice head) {
  Slice rest = slice_visible(head), header, ruler;
  return slice_split(&rest, '\n', &header) && slice_split(&rest, '\n', &ruler) && slice_find(ruler, "---") &&
         strspn(ruler.begin, "-|: \r") >= slice_length(ruler) &&
         (slice_find(header, " calls") || slice_find(header, "_us") || slice_find(header, "_bytes"));
}

static bool check_has_rows(Slice head, const RawTables *raw_tables, Error *error) {
  if (raw_tables->row_count > 0)
    return true;
  if (!refuse_other_sums(head, error))
    return false;
  if (slice_find(head, "\"traceEvents\""))
    return fail(error,
                "there is other text before the trace; remove it, or write the trace to a file of its own");
  if (is_own_table(head))
    return fail(error,
                "this is a table that tracecsv laid out for people; to read timings back, save them as CSV");
  if (text_holds_graph(head))
    return fail(error, "this holds a TorchScript graph, which has no timings; read it with tracecsv graph");
  if (raw_tables->list.count > 0)
    return fail(error, "nothing was recorded: the table has no whole rows");
  return fail(error, "found no trace, no table printed by key_averages().table() and no timings CSV; see "
                     "tracecsv --help, or tracecsv graph for a TorchScript graph");
}

bool totals_csv_recognizes(Slice head) {
  char delimiter = csv_find_delimiter(head);
  return delimiter && !(delimiter == ' ' && is_own_table(head));
}

bool totals_read_csv(Source *source, RawTables *raw_tables, Error *error) {
  Slice head = source_head(source);
  return refuse_other_sums(head, error) &&
         csv_read_raw_tables(source, csv_find_delimiter(head), raw_tables, error) &&
         check_has_rows(head, raw_tables, error);
}

bool totals_read_text(Source *source, RawTables *raw_tables, Error *error) {
  return printed_tables_read(source, raw_tables, error) &&
         check_has_rows(source_head(source), raw_tables, error);
}
