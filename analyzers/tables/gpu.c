// tracecsv gpu: one row for each rank and device.
#include "analyzers/tables/tables.h"

static bool plan_gpu(const Query *query, Plan *plan, Error *error) {
  (void)query, (void)error;
  plan->records |= RECORD_BIT(RECORDS_OF_DEVICES);
  return true;
}

static bool tabulate(const Tabulation *job, Error *error) {
  copy_records(job->summary, RECORDS_OF_DEVICES, job->table);
  table_sort(job->table, (SortKey[]){{DEVICE_RANK, false}, {DEVICE_TRACE, false}, {DEVICE_NAME, false}}, 3);
  return require_device(job->summary, error);
}

const Tabulator GPU_TABLE = {plan_gpu, tabulate};
