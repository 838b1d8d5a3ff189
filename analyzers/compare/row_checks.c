#include "analyzers/compare/row_checks.h"

static const double LEAST_ROW_SHARE = 0.005, LEAST_ROW_GROWTH = 0.02; // of a step
static const double CAUTION_WITH_PERIODS = 10;

typedef struct {
  const char *name;
  Growth growth;
  bool may_prove;
} TestedRow;

typedef Vec(TestedRow) TestedRows;

double least_row_growth(const Judge *judge) {
  return fmin(judge->rules.threshold, LEAST_ROW_GROWTH);
}

static bool is_large_enough(double before, double after, Growth step) {
  return fmax(before, after) >= LEAST_ROW_SHARE * step.before;
}

static void add_regressed(const Judge *judge, const char *metric, const TestedRow *row, RowFinding *finding) {
  judge_add_check(judge, metric, row->name, row->growth, VERDICT_REGRESSED);
  if (finding->has_regressed && growth_amount(row->growth) <= growth_amount(finding->growth))
    return;
  finding->has_regressed = true;
  finding->growth = row->growth;
  finding->name.count = 0;
  buffer_add(&finding->name, row->name);
}

static bool is_doubtful(const Judge *judge, const TestedRow *row, Growth step) {
  return row->may_prove && judge_is_proven(judge, row->growth, 1) &&
         growth_amount(row->growth) > judge->rules.threshold * step.before;
}

// Whether rows with fewer calls gave up most of the time that rows with more gained, as when ops are fused.
static bool has_work_moved(const Join *join) {
  double freed = 0, gained = 0;
  vec_each (pair, &join->pairs) {
    double calls = pair_change(pair, METRIC_CALLS), time = pair_change(pair, METRIC_WALL);
    freed -= calls <= -LEAST_CHANGE_IN_CALLS ? time : 0;
    gained += calls >= LEAST_CHANGE_IN_CALLS ? time : 0;
  }
  return freed > 0 && freed >= 0.75 * gained;
}

RowFinding check_mean_rows(const Judge *judge, Growth step, double caution) {
  View view = view_by_name();
  Join join;
  join_sides(&join, &view, judge->sides.before, judge->sides.after);
  bool work_has_moved = has_work_moved(&join);
  TestedRows rows = {0};
  vec_each (pair, &join.pairs) {
    bool took_over = work_has_moved && pair_change(pair, METRIC_CALLS) >= LEAST_CHANGE_IN_CALLS;
    if (is_large_enough(series_mean(&pair->sides[BEFORE], METRIC_WALL),
                        series_mean(&pair->sides[AFTER], METRIC_WALL), step))
      vec_push(&rows, (TestedRow){pair->key.name, growth_of_row(pair, METRIC_WALL, step.before),
                                  step.change >= 0 && !took_over});
  }
  RowFinding finding = {0};
  vec_each (row, &rows) {
    if (row->may_prove && growth_amount(row->growth) > LEAST_ROW_GROWTH * step.before &&
        judge_is_proven(judge, row->growth, caution * (double)rows.count))
      add_regressed(judge, "row_wall", row, &finding);
    finding.is_doubtful |= is_doubtful(judge, row, step);
  }
  vec_free(&rows);
  join_free(&join);
  return finding;
}

// Some row's growth must be proven, and the rows that changed either way must have grown on balance.
static void check_balance(const Judge *judge, const TestedRows *rows, Growth step, Lens lens,
                          RowFinding *finding) {
  // A long call is interrupted often enough to look periodic now and then.
  double balance = 0, caution = lens == LENS_PERIODIC ? CAUTION_WITH_PERIODS : 1;
  vec_each (row, rows)
    balance += growth_is_clear(row->growth, judge->significance) ? growth_amount(row->growth) : 0;
  if (balance <= least_row_growth(judge) * step.before)
    return;
  vec_each (row, rows) {
    if (row->may_prove && judge_is_proven(judge, row->growth, caution * (double)rows->count))
      add_regressed(judge, lens == LENS_PERIODIC ? "row_periodic" : "row_calibrated", row, finding);
    finding->is_doubtful |= is_doubtful(judge, row, step);
  }
}

static void check_through(const Judge *judge, const Evidence *evidence, Lens lens, bool by_place, Growth step,
                          RowFinding *finding) {
  TimedRows timed = evidence_rows(evidence, lens, by_place);
  TestedRows rows = {0};
  vec_each (row, &timed) {
    Growth growth = judge_growth(judge, row->times, step.before);
    if (is_large_enough(growth.before, growth.after, step))
      vec_push(&rows, (TestedRow){row->key.name, growth, lens == LENS_CALIBRATED || row->is_special});
  }
  check_balance(judge, &rows, step, lens, finding);
  vec_free(&rows);
  timed_rows_free(&timed);
}

// Shapes and calls pick these rows, and not their times, so together they need only one test.
static void check_reshaped_work(const Judge *judge, const Evidence *evidence, Lens lens, Growth step,
                                RowFinding *finding) {
  double *times = evidence_reshaped_work(evidence, lens);
  if (!times)
    return;
  TestedRow row = {"Work with other shapes or calls", judge_growth(judge, times, step.before), true};
  double balance = growth_amount(row.growth);
  TimedRows others = evidence_rows(evidence, lens, true);
  vec_each (other, &others) {
    Growth growth = judge_growth(judge, other->times, step.before);
    if (!other->is_reshaped && growth_is_clear(growth, judge->significance))
      balance += growth_amount(growth);
  }
  if (balance > least_row_growth(judge) * step.before && judge_is_proven(judge, row.growth, 1))
    add_regressed(judge, "row_calibrated", &row, finding);
  timed_rows_free(&others);
  free(times);
}

RowFinding check_quiet_rows(const Judge *judge, const Evidence *evidence, Growth step) {
  RowFinding finding = {0};
  for (Lens lens = 0; lens < LENS_COUNT && !finding.has_regressed; lens++) {
    finding.lens = lens;
    for (int by_place = 0; by_place <= 1 && !finding.has_regressed; by_place++)
      check_through(judge, evidence, lens, by_place, step, &finding);
    if (!finding.has_regressed && lens != LENS_PERIODIC)
      check_reshaped_work(judge, evidence, lens, step, &finding);
  }
  finding.lens = finding.has_regressed ? finding.lens : LENS_CALIBRATED;
  return finding;
}
