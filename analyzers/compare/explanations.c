#include "analyzers/compare/explanations.h"

#include "analyzers/compare/module_names.h"
#include "model/report.h"

static void describe_syncs(Matchup sides, Buffer *out) {
  double before = run_set_mean(sides.before, RUN_SYNCS), after = run_set_mean(sides.after, RUN_SYNCS);
  if (fabs(after - before) >= 0.5 && sides.before->circumstances.marks_steps)
    buffer_printf(out, " %s: the host waits for the device %.4g time%s a step, and it was %.4g.",
                  after > before ? "A sync appeared" : "A sync is gone", after, after == 1 ? "" : "s",
                  before);
}

// Sums over a rank's steps, on each side.
typedef struct {
  int64_t rank;
  double steps[2], wall[2], waiting[2];
} RankTimes;

typedef Vec(RankTimes) Ranks;

static void add_steps(const RunSet *side, size_t which, Pool *index, Ranks *ranks) {
  const Table *steps = &side->summary->records[RECORDS_OF_STEPS];
  for (size_t i = 0; i < steps->row_count; i++) {
    const Cell *step = table_row(steps, i);
    if (step[STEP_RANK].number == BLANK || step[STEP_EXPOSED_COMM].number == BLANK)
      continue;
    uint32_t id = pool_intern(index, &step[STEP_RANK].number, sizeof(int64_t));
    vec_extend(ranks, (size_t)id + 1, (RankTimes){.rank = step[STEP_RANK].number});
    ranks->items[id].steps[which]++;
    ranks->items[id].wall[which] += (double)step[STEP_WALL].number;
    ranks->items[id].waiting[which] += (double)step[STEP_EXPOSED_COMM].number;
  }
}

static double rise(const RankTimes *rank, const double sums[2]) {
  return sums[1] / rank->steps[1] - sums[0] / rank->steps[0];
}

static double rise_in_own_work(const RankTimes *rank) {
  return rise(rank, rank->wall) - rise(rank, rank->waiting);
}

// All ranks' steps grow alike. The late one works longer, while the others wait longer.
static void describe_late_rank(Matchup sides, Buffer *out) {
  static const double LEAST_SHARE = 0.05;
  Pool index = {0};
  Ranks ranks = {0};
  add_steps(sides.before, 0, &index, &ranks);
  add_steps(sides.after, 1, &index, &ranks);
  const RankTimes *late = ranks.items;
  vec_each (rank, &ranks)
    late = rise_in_own_work(rank) > rise_in_own_work(late) ? rank : late;
  bool stands_out =
      late && ranks.count > 1 && rise_in_own_work(late) > LEAST_SHARE * run_set_mean(sides.before, RUN_WALL);
  vec_each (rank, &ranks)
    stands_out &= rank == late || (rise_in_own_work(rank) < rise_in_own_work(late) / 2 &&
                                   rise(rank, rank->waiting) > rise_in_own_work(late) / 2);
  if (stands_out) {
    buffer_printf(out, " Rank %jd is late: its own work takes ", (intmax_t)late->rank);
    add_duration(out, rise_in_own_work(late));
    buffer_add(out, " longer, and the others wait for it.");
  }
  pool_free(&index);
  vec_free(&ranks);
}

void explain_change(Matchup sides, Buffer *out) {
  describe_layers(sides.before, sides.after, out);
  describe_syncs(sides, out);
  describe_late_rank(sides, out);
}
