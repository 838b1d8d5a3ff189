// Takes sheets through all that reads them.
#pragma once

#include "analyzers/timings.h"
#include "parsers/summary/baseline_file.h"
#include "parsers/summary/sheet_timings.h"
#include "tests/fuzz/fuzz.h"

static inline void use_sheets(Sheets *sheets) {
  Error error;
  Analysis analysis;
  Timings timings = {0};
  Table printed = {0};
  Side side = {0};
  REQUIRE(analysis_start(&analysis, &TIMINGS_ANALYZER, (Query){.columns = "all"}, &(TraceNeeds){0}, &error));
  if (sheets_are_baseline(sheets))
    sheets_to_baseline(sheets, &side, &error);
  else if (sheets_to_timings(sheets, 0, sheets->list.count, &timings, &error) &&
           timings_add_summary(&analysis, &timings, "input", &error) && analysis_finish(&analysis, &error))
    require_valid_output(&analysis.table);
  if (sheets->row_count > 0 && sheets_printed_cells(sheets, &printed))
    require_valid_output(&printed);
  side_free(&side);
  table_free(&printed);
  timings_free(&timings);
  analysis_free(&analysis);
}
