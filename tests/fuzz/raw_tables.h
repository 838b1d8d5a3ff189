// Takes tables through all that reads them.
#pragma once

#include "analyzers/reduce/table_inputs.h"
#include "analyzers/tables/tables.h"
#include "parsers/summary/baseline_file.h"
#include "parsers/summary/raw_timings.h"
#include "tests/fuzz/fuzz.h"

static inline void use_raw_tables(RawTables *raw_tables) {
  Error error;
  Query query = {.columns = "all"};
  Plan plan = {0};
  Summary summary, baseline[STEP_TYPE_COUNT] = {0};
  Breakdown rows = {0};
  Table table = {0}, printed = {0};
  Notes notes = {0};
  REQUIRE(TIMINGS_TABLE.plan(&query, &plan, &error));
  summary_init(&summary, &plan);
  if (raw_tables_are_baseline(raw_tables))
    raw_tables_to_baseline(raw_tables, baseline, &error);
  else if (raw_tables_to_timings(raw_tables, 0, raw_tables->list.count, &rows, &error) &&
           breakdown_add_table(summary.breakdowns.items, &rows, "input", &error) &&
           TIMINGS_TABLE.tabulate(&(Tabulation){&query, &summary, summary.breakdowns.items, &table, &notes},
                                  &error))
    require_valid_output(&table);
  if (raw_tables->row_count > 0 && raw_tables_printed_cells(raw_tables, &printed))
    require_valid_output(&printed);
  summary_free(&summary);
  for (StepType type = 0; type < STEP_TYPE_COUNT; type++)
    summary_free(&baseline[type]);
  breakdown_free(&rows);
  table_free(&table);
  table_free(&printed);
  pool_free(&notes);
}
