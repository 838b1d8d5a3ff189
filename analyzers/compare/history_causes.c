#include "analyzers/compare/history_causes.h"

#include "analyzers/compare/causes.h"
#include "analyzers/compare/workload.h"

static const double LEAST_SHARE = 0.2; // of the change, for a row to be its cause
static const double LIKELY = 0.025;

static void add_row(RowKey key, double change, bool is_memory, Buffer *out) {
  add_brief_name(out, key.name);
  add_place(out, key.name, key.values[BY_ANNOTATION], key.values[BY_MODULE]);
  buffer_add(out, change > 0 ? " (+" : " (");
  (is_memory ? add_byte_count : add_duration)(out, change);
  buffer_add(out, ")");
}

static size_t runs_before(const RunSet *const *sides, size_t side) {
  size_t runs = 0;
  for (size_t i = 0; i < side; i++)
    runs += sides[i]->runs.count;
  return runs;
}

// With one run a side there is no telling.
static bool is_more_than_noise(Growth growth) {
  return isnan(growth.p_value) || growth_is_clear(growth, LIKELY);
}

static bool add_by_quiet_time(const RunSet *const *sides, const Evidence *evidence, Lens lens,
                              Stretches around, double change, Buffer *out) {
  size_t first = runs_before(sides, around.first), cut = runs_before(sides, around.cut),
         end = runs_before(sides, around.end);
  TimedRows rows = evidence_rows(evidence, lens, true);
  const TimedRow *best = NULL;
  double best_share = LEAST_SHARE;
  vec_each (row, &rows) {
    Growth growth = growth_of(row->times + first, cut - first, end - cut, 1);
    double share = growth_amount(growth) / change;
    if (share > best_share && is_more_than_noise(growth)) {
      best = row;
      best_share = share;
    }
  }
  Growth slowness = growth_of(evidence->slowness + first, cut - first, end - cut, 1);
  double by_slowness = slowness.change * growth_of(evidence->quiet + first, cut - first, end - cut, 0).before;
  bool is_alike = best_share < 0.5 && by_slowness / change > 0.5 && is_more_than_noise(slowness);
  bool is_found = is_alike || best;
  if (is_alike)
    buffer_add(out, "everything alike");
  else if (best)
    add_row(best->key, best_share * change, false, out);
  timed_rows_free(&rows);
  return is_found;
}

static void add_by_means(const RunSet *before, const RunSet *after, bool is_memory, double change,
                         Buffer *out) {
  View view = view_by_place();
  Join join;
  join_sides(&join, &view, before, after);
  const Pair *best = NULL;
  double best_share = LEAST_SHARE;
  vec_each (pair, &join.pairs) {
    double share = pair_change(pair, is_memory ? METRIC_MEMORY : METRIC_WALL) / change;
    best = share > best_share ? pair : best;
    best_share = fmax(share, best_share);
  }
  if (best)
    add_row(best->key, best_share * change, is_memory, out);
  join_free(&join);
}

static bool add_circumstances(const RunSet *before, const RunSet *after, Buffer *out) {
  Error unlike;
  Buffer workload = {0};
  describe_workload((Matchup){before, after, NULL}, &workload);
  if (!check_recorded_alike(before, after, "it", &unlike))
    buffer_append(out, unlike.message, strcspn(unlike.message, ";"));
  else if (workload.count > 0)
    buffer_append(out, workload.items + 1, workload.count - 2); // less its space and its full stop
  vec_free(&workload);
  return out->count > 0;
}

void add_history_cause(const RunSet *const *sides, const Evidence *evidence, Stretches around, bool is_memory,
                       double change, Buffer *out) {
  const RunSet *before = sides[around.cut - 1], *after = sides[around.cut];
  if (add_circumstances(before, after, out))
    return;
  bool is_found = !is_memory && evidence &&
                  (add_by_quiet_time(sides, evidence, LENS_CALIBRATED, around, change, out) ||
                   add_by_quiet_time(sides, evidence, LENS_PERIODIC, around, change, out));
  if (!is_found)
    add_by_means(before, after, is_memory, change, out);
}
