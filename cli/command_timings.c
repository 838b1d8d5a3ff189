// timings also reads tables and CSVs, and writes PyTorch's layout.
#include "analyzers/timings.h"
#include "cli/analysis_command.h"
#include "parsers/summary/baseline_file.h"
#include "parsers/summary/sheet_timings.h"
#include "render/formats.h"
#include "render/torch_layout.h"

static bool add_sheets(Analysis *analysis, Sheets *sheets, size_t first, size_t end, const char *file,
                       Error *error) {
  Timings summary = {0};
  bool added = sheets_to_timings(sheets, first, end, &summary, error) &&
               timings_add_summary(analysis, &summary, file, error);
  timings_free(&summary);
  return added;
}

static bool take_sheets(void *context, Sheets *sheets, const char *file, Error *error) {
  AnalysisRun *run = context;
  const Options *options = run->options;
  if (sheets_are_baseline(sheets))
    return fail(error, "this is a baseline file, which only gate and diff read");
  if (options->query.per_step)
    return fail(error, "--per-step needs a trace, and this is a table of totals");
  bool keeps_rows =
      !options->query.by && !options->query.sort && !options->match.text && !options->kinds && !options->top;
  bool is_torch_format = options->format == FORMAT_TORCH_CSV || options->format == FORMAT_TORCH_TABLE;
  if (run->inputs++ == 0 && is_torch_format && keeps_rows && !sheets_printed_cells(sheets, &run->printed))
    table_free(&run->printed);
  // Printed tables stay apart, but concatenated CSVs are added up like any several inputs.
  size_t count = sheets->list.count, at_once = sheets->delimiter ? 1 : count;
  run->inputs += at_once < count;
  for (size_t first = 0; first < count; first += at_once)
    if (!add_sheets(&run->analysis, sheets, first, first + at_once, file, error))
      return false;
  return true;
}

static void write_torch_layout(Output *output, AnalysisRun *run) {
  TimingTotals totals = timings_totals(&run->analysis);
  if (run->inputs > 1 || run->printed.row_count == 0) {
    table_free(&run->printed);
    torch_cells(&run->analysis.table, totals, &run->printed);
  }
  if (run->options->format == FORMAT_TORCH_CSV)
    write_csv(output, &run->printed);
  else
    write_torch_table(output, &run->printed, totals);
}

ExitCode run_timings(const Options *options, Error *error) {
  return run_analysis_with(options, take_sheets, write_torch_layout, error);
}
