// Takes sheets through all that reads them.
#pragma once

#include "analyzers/reduce/table_inputs.h"
#include "analyzers/tables/tables.h"
#include "parsers/summary/baseline_file.h"
#include "parsers/summary/sheet_timings.h"
#include "tests/fuzz/fuzz.h"

static inline void use_sheets(Sheets *sheets) {
  Error error;
  Query query = {.columns = "all"};
  Plan plan = {0};
  Summary summary, baseline = {0};
  Breakdown rows = {0};
  Table table = {0}, printed = {0};
  Notes notes = {0};
  REQUIRE(TIMINGS_TABLE.plan(&query, &plan, &error));
  summary_init(&summary, &plan);
  if (sheets_are_baseline(sheets))
    sheets_to_baseline(sheets, &baseline, &error);
  else if (sheets_to_timings(sheets, 0, sheets->list.count, &rows, &error) &&
           breakdown_add_table(summary.breakdowns.items, &rows, "input", &error) &&
           TIMINGS_TABLE.tabulate(&(Tabulation){&query, &summary, summary.breakdowns.items, &table, &notes},
                                  &error))
    require_valid_output(&table);
  if (sheets->row_count > 0 && sheets_printed_cells(sheets, &printed))
    require_valid_output(&printed);
  summary_free(&summary);
  summary_free(&baseline);
  breakdown_free(&rows);
  table_free(&table);
  table_free(&printed);
  pool_free(&notes);
}
