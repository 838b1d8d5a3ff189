// tracecsv memory: who holds each device's memory at its peak, or the level over time.
#include "analyzers/tables/tables.h"

static RecordType records_for(const Query *query) {
  return query->as_timeline ? RECORDS_OF_LEVELS : RECORDS_OF_HOLDERS;
}

static bool plan_memory(const Query *query, Plan *plan, Error *error) {
  (void)error;
  plan->records |= RECORD_BIT(records_for(query));
  return true;
}

static void show_failures(const Tabulation *job) {
  Table *table = job->table;
  for (size_t i = 0; i < table->row_count; i++) {
    const Cell *row = table_row(table, i);
    if (row[HOLDER_FAILED_OP].text) {
      table->columns.items[HOLDER_FAILED_BYTES].visibility =
          table->columns.items[HOLDER_FAILED_OP].visibility = SHOWN;
      notes_add(job->notes, "device %s ran out of memory in %.80s", row[HOLDER_DEVICE].text,
                row[HOLDER_FAILED_OP].text);
    }
  }
}

static bool tabulate(const Tabulation *job, Error *error) {
  static const SortKey ORDER[] = {{HOLDER_RANK, false},        {HOLDER_TRACE, false}, {HOLDER_DEVICE, false},
                                  {HOLDER_FAILED_BYTES, true}, {HOLDER_HELD, true},   {HOLDER_NAME, false},
                                  {HOLDER_ANNOTATION, false}};
  bool has_memory = job->summary->records[RECORDS_OF_HOLDERS].row_count > 0;
  vec_each (facts, &job->summary->traces)
    has_memory |= facts->has_memory;
  if (!has_memory)
    return fail(error,
                "the trace has no memory events; record it with torch.profiler.profile(profile_memory=True) "
                "or nsys profile --cuda-memory-usage=true, or dump a memory snapshot");
  copy_records(job->summary, records_for(job->query), job->table);
  if (!job->query->as_timeline) {
    job->table->weight = job->table->columns.items[HOLDER_HELD].name;
    table_sort(job->table, ORDER, COUNT_OF(ORDER));
    show_failures(job);
  }
  return true;
}

const Tabulator MEMORY_TABLE = {plan_memory, tabulate};
