// The tables that say why a step is slow.
#pragma once

#include "analyzers/replay/forecast.h"
#include "analyzers/tables/tables.h"

extern const Tabulator PATH_TABLE, GAPS_TABLE, WHATIF_TABLE;

// Each row's share of the wall time of all rows that cover the same steps. The caller frees them.
int64_t *shares_of_wall_time(const Breakdown *breakdown);
// A row for each of the usual fixes that applies, the best first.
void tabulate_fixes(const Forecast *forecast, Table *table);
// Notes that the profiler slows the host, where the host is the limit.
void add_profiler_caveat(const Summary *summary, Notes *notes);
