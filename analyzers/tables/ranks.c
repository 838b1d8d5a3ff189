// tracecsv ranks: which rank the others wait for, or what each collective costs.
#include "analyzers/ranks/matching.h"
#include "analyzers/ranks/stragglers.h"
#include "analyzers/tables/tables.h"

enum { NAME, GROUP, BYTES, CALLS, TIME, WAITED, BANDWIDTH, BUS_BANDWIDTH };

static const Column RANK_COLUMNS[] = {
    {"rank", COLUMN_INTEGER, SHOWN},      {"wall_us", COLUMN_TIME, SHOWN},
    {"compute_us", COLUMN_TIME, SHOWN},   {"comm_us", COLUMN_TIME, SHOWN},
    {"comm_wait_us", COLUMN_TIME, SHOWN}, {"straggler_pct", COLUMN_PERCENT, SHOWN},
};

static const Column COLLECTIVE_COLUMNS[] = {
    {"name", COLUMN_TEXT, SHOWN},      {"group", COLUMN_LABEL, SHOWN},
    {"bytes", COLUMN_INTEGER, SHOWN},  {"calls", COLUMN_COUNT, SHOWN},
    {"comm_us", COLUMN_TIME, SHOWN},   {"comm_wait_us", COLUMN_TIME, SHOWN},
    {"gb_per_s", COLUMN_RATIO, SHOWN}, {"bus_gb_per_s", COLUMN_RATIO, SHOWN},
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

static void note_straggler(const RankWaits *waits, Notes *notes) {
  const RankWait *blamed = waits->blamed;
  if (waits->matched_ranks < 2)
    notes_add(notes, "no collective was recorded on two ranks, so waits between ranks are unknown");
  else if (waits->straggler)
    notes_add(notes, "rank %jd is the straggler: it caused %.0f%% of all waiting", (intmax_t)blamed->rank,
              (double)blamed->share / 100);
  else if (!waits->lacks_most_ranks)
    notes_add(notes, "no rank stands out as a straggler");
}

static void tabulate_ranks(const Tabulation *job, const RankWaits *waits) {
  Table *table = job->table;
  Pool index = {0};
  table_add_columns(table, RANK_COLUMNS, COUNT_OF(RANK_COLUMNS));
  vec_each (facts, &job->summary->traces) {
    Cell *row = rank_row(table, &index, facts->rank);
    add_recorded(&row[RANKS_WALL].number, facts->step_totals[STEP_WALL]);
    add_recorded(&row[RANKS_COMPUTE].number, facts->step_totals[STEP_COMPUTE]);
    add_recorded(&row[RANKS_COMM].number, facts->communication);
  }
  vec_each (rank, &waits->ranks) {
    Cell *row = rank_row(table, &index, rank->rank);
    row[RANKS_WAIT].number = rank->wait;
    row[RANKS_STRAGGLER].number = rank->share;
  }
  pool_free(&index);
  note_straggler(waits, job->notes);
  table_sort(table, &(SortKey){RANKS_RANK, false}, 1);
}

// Bytes, and the nanoseconds that they took, which makes GB/s.
typedef struct {
  double bytes, bus_bytes, time;
} Traffic;

// No data moves before the last rank arrives, so only parts whose wait is known count, if there are any.
typedef struct {
  Traffic matched, unmatched;
} RowTraffic;

static void add_traffic(RowTraffic *row, const CollectivePart *part) {
  Traffic *traffic = part->set == NONE ? &row->unmatched : &row->matched;
  int64_t size = part->record[COLLECTIVE_BYTES].number;
  double bytes = size == BLANK ? NAN : (double)size;
  traffic->bytes += bytes;
  traffic->bus_bytes +=
      bytes * operation_bus_factor(part->operation, part->record[COLLECTIVE_GROUP_SIZE].number);
  traffic->time += (double)part->transfer;
}

static void tabulate_collectives(const Tabulation *job, const Collectives *collectives) {
  Table *table = job->table;
  Pool index = {0};
  Vec(RowTraffic) traffic = {0};
  table_add_columns(table, COLLECTIVE_COLUMNS, COUNT_OF(COLLECTIVE_COLUMNS));
  vec_each (part, &collectives->parts) {
    const Cell *record = part->record;
    Cell key[] = {table_text(table, record[COLLECTIVE_NAME].text),
                  table_text(table, record[COLLECTIVE_GROUP].text), record[COLLECTIVE_BYTES]};
    Cell *row = table_row_for(table, &index, key, sizeof key);
    memcpy(row, key, sizeof key);
    add_recorded(&row[CALLS].number, COUNT_UNIT);
    add_recorded(&row[TIME].number, record[COLLECTIVE_DURATION].number);
    add_recorded(&row[WAITED].number, part->wait);
    vec_extend(&traffic, table->row_count, (RowTraffic){0});
    add_traffic(&traffic.items[pool_find(&index, key, sizeof key)], part);
  }
  for (size_t i = 0; i < traffic.count; i++) {
    Traffic moved = traffic.items[i].matched.time > 0 ? traffic.items[i].matched : traffic.items[i].unmatched;
    table_row(table, i)[BANDWIDTH].number = fixed_point(moved.bytes / moved.time, 1000);
    table_row(table, i)[BUS_BANDWIDTH].number = fixed_point(moved.bus_bytes / moved.time, 1000);
  }
  vec_free(&traffic);
  pool_free(&index);
  table_sort(table, (SortKey[]){{TIME, true}, {NAME, false}, {GROUP, false}, {BYTES, true}}, 4);
}

static bool tabulate(const Tabulation *job, Error *error) {
  bool by_collective;
  if (!is_by_collective(job->query, &by_collective, error))
    return false;
  if (by_collective && job->summary->records[RECORDS_OF_COLLECTIVES].row_count == 0)
    return fail(
        error,
        "the trace has no communication kernels and no spans of gloo, so there are no collectives to list");
  Collectives collectives;
  collectives_match(&collectives, job->summary, job->notes);
  RankWaits waits = rank_waits(&collectives, job->summary);
  if (waits.world_size > (int64_t)waits.ranks.count)
    notes_add(job->notes, "only %zu of the job's %jd ranks are here, and a missing one may be the straggler",
              waits.ranks.count, (intmax_t)waits.world_size);
  if (by_collective)
    tabulate_collectives(job, &collectives);
  else
    tabulate_ranks(job, &waits);
  vec_free(&waits.ranks);
  collectives_free(&collectives);
  return true;
}

const Tabulator RANKS_TABLE = {plan_ranks, tabulate};
