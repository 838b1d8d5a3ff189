// The columns of the two tables of tracecsv history.
#pragma once

// A row for each lasting change.
enum {
  HISTORY_FILE,
  HISTORY_METRIC,
  HISTORY_BEFORE,
  HISTORY_AFTER,
  HISTORY_CHANGE,
  HISTORY_CAUSE,
  HISTORY_UNIT,
  HISTORY_STEP_TYPE
};

// A row for each baseline, one series after another, for the chart. Figures are nanoseconds or bytes.
enum { POINT_SERIES, POINT_IS_MEMORY, POINT_FILE, POINT_VALUE, POINT_LEVEL, POINT_CHANGE, POINT_CAUSE };
