#include "analyzers/reduce/table_inputs.h"

static bool check_same_splits(const Breakdown *into, const Dimensions *theirs, Error *error) {
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (into->grouping.keeps_splits_of_tables && into->sources > 0 && dimension_is(dimension, OFFERED) &&
        breakdown_is_by(into, dimension) != dimensions_contain(theirs, dimension))
      return fail(error, "only some of the inputs are split by %s; add them up with --by name",
                  DIMENSIONS[dimension].column.name);
  return true;
}

bool breakdown_check_trace(const Breakdown *into, Error *error) {
  return check_same_splits(into, &(Dimensions){0}, error);
}

bool breakdown_add_table(Breakdown *into, const Breakdown *table, const char *file, Error *error) {
  const Dimensions *theirs = &table->grouping.by;
  if (!check_same_splits(into, theirs, error))
    return false;
  bool had_tables = breakdown_is_by(into, BY_TABLE);
  for (size_t i = 0; i < theirs->count; i++)
    if (into->grouping.keeps_splits_of_tables || theirs->items[i] == BY_TABLE)
      dimensions_add(&into->grouping.by, theirs->items[i]);
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (dimension != BY_FILE && dimension_is(dimension, OFFERED) && breakdown_is_by(into, dimension) &&
        !breakdown_is_by(table, dimension))
      return fail(error, "this table has no %s column to split by; use the trace instead",
                  DIMENSIONS[dimension].column.name);
  // Each input numbers its tables from 1, and tables are never added up.
  if (had_tables && breakdown_is_by(table, BY_TABLE) && !breakdown_is_by(into, BY_FILE))
    return fail(error, "more than one input holds several tables; keep them apart with --by file");
  breakdown_merge(into, table, &(RowKey){.values = {[BY_FILE] = file}});
  return true;
}
