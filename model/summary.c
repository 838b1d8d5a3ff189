#include "model/summary.h"

#include "model/sample.h"

#include <assert.h>

size_t plan_add(Plan *plan, Grouping grouping) {
  assert(plan->grouping_count < MOST_GROUPINGS);
  plan->groupings[plan->grouping_count] = grouping;
  return plan->grouping_count++;
}

void summary_init(Summary *summary, const Plan *plan) {
  *summary = (Summary){0};
  for (size_t i = 0; i < plan->grouping_count; i++)
    vec_push(&summary->breakdowns, (Breakdown){.grouping = plan->groupings[i]});
  for (RecordType type = 0; type < RECORD_TYPE_COUNT; type++)
    if (plan->records & RECORD_BIT(type))
      table_add_columns(&summary->records[type], RECORD_LAYOUTS[type].columns,
                        RECORD_LAYOUTS[type].column_count);
}

void summary_free(Summary *summary) {
  vec_each (breakdown, &summary->breakdowns)
    breakdown_free(breakdown);
  for (RecordType type = 0; type < RECORD_TYPE_COUNT; type++)
    table_free(&summary->records[type]);
  vec_free(&summary->breakdowns);
  vec_free(&summary->traces);
  pool_free(&summary->texts);
  *summary = (Summary){0};
}

TraceFacts blank_facts(void) {
  TraceFacts facts = {.rank = BLANK,
                      .world_size = BLANK,
                      .batch_size = BLANK,
                      .tokens = BLANK,
                      .totals = {BLANK, BLANK},
                      .kernel_launches = BLANK,
                      .lost_kernels = BLANK,
                      .communication = BLANK};
  for (StepColumn column = 0; column < STEP_COLUMN_COUNT; column++)
    facts.step_totals[column] = BLANK;
  return facts;
}

TraceFacts *summary_add_trace(Summary *summary) {
  vec_push(&summary->traces, blank_facts());
  return &vec_last(&summary->traces);
}

Cell *summary_add_record(Summary *summary, RecordType type) {
  Table *records = &summary->records[type];
  assert(summary->traces.count > 0 && records->columns.count > 0);
  Cell *record = table_add_row(records);
  record[records->columns.count - 1].number = (int64_t)summary->traces.count - 1;
  return record;
}

static void merge_breakdown(Breakdown *into, Breakdown *from, const RowKey *given) {
  // The first needs no copy, unless its keys change.
  if (into->sources + into->lacking_sources == 0 && into->grouping.by.count == from->grouping.by.count &&
      !into->grouping.only_names) {
    Breakdown empty = *into;
    *into = *from;
    *from = empty;
  } else {
    breakdown_merge(into, from, given);
  }
}

static int64_t communication_per_step(const Summary *summary, int64_t trace) {
  const TraceFacts *facts = &summary->traces.items[trace];
  return scaled(facts->communication, 1, facts->step_count);
}

static bool is_of_another_trace(void *trace, const Cell *span) {
  return span[SPAN_TRACE].number != *(const int64_t *)trace;
}

// The first trace's sample stays, and those of the other ranks that spend the least time in collectives: a
// straggler waits for nobody. Returns the trace whose sample should go, or BLANK.
static int64_t find_spare_sample(const Summary *summary) {
  const Table *spans = &summary->records[RECORDS_OF_SPANS];
  int64_t kept[MOST_SAMPLES + 1], spare = BLANK;
  size_t count = 0;
  for (size_t row = 0; row < spans->row_count && count <= MOST_SAMPLES; row++) {
    int64_t trace = table_row(spans, row)[SPAN_TRACE].number;
    if (count > 0 && trace == kept[count - 1])
      continue;
    for (size_t i = 0; i < count; i++)
      if (summary->traces.items[kept[i]].rank == summary->traces.items[trace].rank)
        return trace;
    if (count == 1 ||
        (count > 1 && communication_per_step(summary, trace) >= communication_per_step(summary, spare)))
      spare = trace;
    kept[count++] = trace;
  }
  return count > MOST_SAMPLES ? spare : BLANK;
}

void summary_merge(Summary *into, Summary *from, const Origin *origin) {
  assert(into->breakdowns.count == from->breakdowns.count);
  char run[NUMBER_TEXT_SIZE];
  RowKey given = {0};
  if (origin) {
    decimal_format(run, (int64_t)origin->run + 1, 0, '.');
    given = (RowKey){.values = {[BY_RUN] = run, [BY_FILE] = origin->file}};
  }
  for (size_t i = 0; i < from->breakdowns.count; i++)
    merge_breakdown(&into->breakdowns.items[i], &from->breakdowns.items[i], &given);
  for (RecordType type = 0; type < RECORD_TYPE_COUNT; type++) {
    Table *records = &from->records[type];
    for (size_t row = 0; row < records->row_count; row++)
      table_row(records, row)[records->columns.count - 1].number += (int64_t)into->traces.count;
    table_take_rows(&into->records[type], records);
  }
  vec_each (facts, &from->traces) {
    facts->origin = origin ? *origin : facts->origin;
    facts->origin.file = pool_keep(&into->texts, facts->origin.file);
    facts->hardware = pool_keep(&into->texts, facts->hardware);
    facts->shapes = pool_keep(&into->texts, facts->shapes);
    vec_push(&into->traces, *facts);
  }
  for (int64_t spare; (spare = find_spare_sample(into)) != BLANK;)
    table_keep_rows(&into->records[RECORDS_OF_SPANS], is_of_another_trace, &spare);
  summary_free(from);
}

int64_t summary_step_count(const Summary *summary) {
  int64_t count = 0;
  vec_each (facts, &summary->traces)
    count += facts->step_count;
  return count;
}

bool summary_has_device(const Summary *summary) {
  vec_each (facts, &summary->traces)
    if (facts->has_device)
      return true;
  return false;
}

size_t summary_rank_count(const Summary *summary) {
  Pool ranks = {0};
  vec_each (facts, &summary->traces)
    pool_intern(&ranks, &facts->rank, sizeof facts->rank);
  size_t count = pool_count(&ranks);
  pool_free(&ranks);
  return count;
}
