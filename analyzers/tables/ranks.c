// tracecsv ranks: which rank the others wait for, or what each collective costs.
#include "analyzers/tables/collectives.h"
#include "analyzers/tables/tables.h"

enum { NAME, GROUP, BYTES, CALLS, TIME, WAITED, BANDWIDTH };

static const Column RANK_COLUMNS[] = {
    {"rank", COLUMN_INTEGER, SHOWN},      {"wall_us", COLUMN_TIME, SHOWN},
    {"compute_us", COLUMN_TIME, SHOWN},   {"comm_us", COLUMN_TIME, SHOWN},
    {"comm_wait_us", COLUMN_TIME, SHOWN}, {"straggler_pct", COLUMN_PERCENT, SHOWN},
};

static const Column COLLECTIVE_COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},      {"group", COLUMN_LABEL, SHOWN},  {"bytes", COLUMN_INTEGER, SHOWN},
    {"calls", COLUMN_COUNT, SHOWN},    {"comm_us", COLUMN_TIME, SHOWN}, {"comm_wait_us", COLUMN_TIME, SHOWN},
    {"gb_per_s", COLUMN_RATIO, SHOWN},
};

static bool is_by_collective(const Query *query, bool *by_collective, Error *error) {
  size_t by = 0;
  bool is_valid =
      !query->by || choose("--by", query->by, (const char *[]){"rank", "collective"}, 2, &by, error);
  *by_collective = by;
  return is_valid;
}

static bool plan_ranks(const Query *query, Plan *plan, Error *error) {
  plan->records |= RECORD_BIT(RECORDS_OF_COLLECTIVES) | RECORD_BIT(RECORDS_OF_STEPS);
  return is_by_collective(query, &(bool){false}, error);
}

static Cell *rank_row(Table *table, Pool *index, int64_t rank) {
  Cell *row = table_row_for(table, index, &rank, sizeof rank);
  row[RANKS_RANK].number = rank;
  return row;
}

static void tabulate_ranks(const Tabulation *job, const Collectives *collectives, Pool *index) {
  Table *table = job->table;
  table_add_columns(table, RANK_COLUMNS, COUNT_OF(RANK_COLUMNS));
  vec_each (facts, &job->summary->traces) {
    Cell *row = rank_row(table, index, facts->rank);
    add_recorded(&row[RANKS_WALL].number, facts->step_totals[STEP_WALL]);
    add_recorded(&row[RANKS_COMPUTE].number, facts->step_totals[STEP_COMPUTE]);
    add_recorded(&row[RANKS_COMM].number, facts->communication);
  }
  vec_each (part, &collectives->parts) {
    Cell *row = rank_row(table, index, part->rank);
    add_recorded(&row[RANKS_WAIT].number, part->wait);
    add_recorded(&row[RANKS_STRAGGLER].number, part->wait == BLANK ? BLANK : part->caused_wait);
  }
  int64_t all_waiting = table_sum(table, RANKS_STRAGGLER);
  const Cell *straggler = NULL;
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    row[RANKS_STRAGGLER].number = percent_of(row[RANKS_STRAGGLER].number, all_waiting);
    if (row[RANKS_STRAGGLER].number != BLANK &&
        (!straggler || row[RANKS_WAIT].number < straggler[RANKS_WAIT].number))
      straggler = row;
  }
  if (straggler)
    notes_add(job->notes, "rank %jd is the straggler: it waits least, and caused %.0f%% of all waiting",
              (intmax_t)straggler[RANKS_RANK].number, (double)straggler[RANKS_STRAGGLER].number / 100);
  else
    notes_add(job->notes, "no collective was recorded on two ranks, so waits are unknown");
  table_sort(table, &(SortKey){RANKS_RANK, false}, 1);
}

// Bandwidth leaves the waiting out, since no data moves before the last rank arrives.
static void tabulate_collectives(const Tabulation *job, const Collectives *collectives, Pool *index) {
  Table *table = job->table;
  table_add_columns(table, COLLECTIVE_COLUMNS, COUNT_OF(COLLECTIVE_COLUMNS));
  vec_each (part, &collectives->parts) {
    Cell key[] = {table_text(table, part->name), table_text(table, part->group), {.number = part->bytes}};
    Cell *row = table_row_for(table, index, key, sizeof key);
    memcpy(row, key, sizeof key);
    add_recorded(&row[CALLS].number, COUNT_UNIT);
    add_recorded(&row[TIME].number, part->duration);
    add_recorded(&row[WAITED].number, part->wait);
  }
  for (size_t i = 0; i < table->row_count; i++) {
    Cell *row = table_row(table, i);
    row[BANDWIDTH].number =
        scaled(row[BYTES].number, row[CALLS].number, row[TIME].number - or_zero(row[WAITED].number));
  }
  table_sort(table, (SortKey[]){{TIME, true}, {NAME, false}, {GROUP, false}, {BYTES, true}}, 4);
}

static bool tabulate(const Tabulation *job, Error *error) {
  bool by_collective;
  if (!is_by_collective(job->query, &by_collective, error))
    return false;
  if (by_collective && job->summary->records[RECORDS_OF_COLLECTIVES].row_count == 0)
    return fail(error, "the trace has no NCCL or RCCL kernels, so there are no collectives to list");
  int64_t world_size = 0;
  size_t ranks = summary_rank_count(job->summary);
  vec_each (facts, &job->summary->traces)
    world_size = max_i64(world_size, facts->world_size);
  if (world_size > (int64_t)ranks)
    notes_add(job->notes, "only %zu of the job's %jd ranks are here, and a missing one may be the straggler",
              ranks, (intmax_t)world_size);
  Collectives collectives = {0};
  Pool index = {0};
  collectives_match(&collectives, job->summary, job->notes);
  (by_collective ? tabulate_collectives : tabulate_ranks)(job, &collectives, &index);
  collectives_free(&collectives);
  pool_free(&index);
  return true;
}

const Tabulator RANKS_TABLE = {plan_ranks, tabulate};
