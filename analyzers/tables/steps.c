// tracecsv steps: one row for each rank and step.
#include "analyzers/tables/tables.h"

static bool plan_steps(const Query *query, Plan *plan, Error *error) {
  (void)query, (void)error;
  plan->records |= RECORD_BIT(RECORDS_OF_STEPS);
  return true;
}

static bool tabulate(const Tabulation *job, Error *error) {
  (void)error;
  copy_records(job->summary, RECORDS_OF_STEPS, job->table);
  job->table->weight = STEP_COLUMNS[STEP_WALL].name;
  table_sort(job->table, &(SortKey){STEP_RANK, false}, 1);
  return true;
}

const Tabulator STEPS_TABLE = {plan_steps, tabulate};
