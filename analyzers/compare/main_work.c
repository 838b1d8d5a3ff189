#include "analyzers/compare/main_work.h"

#include "analyzers/compare/statistics.h"
#include "model/baseline_format.h"

static const double COVERAGE = 0.98;
static const double LEAST_SHARE = 0.00005, SURE_SHARE = 0.001;
static const double LEAST_UNITS_IN_A_STEP = 3e4;

// Interruptions fall into step by chance in a few runs, and the code's own costs do in all.
static bool is_periodic(const Series *series) {
  size_t runs = 0;
  vec_each (sample, &series->samples)
    runs += sample->value[METRIC_PERIODIC] > 0;
  return 3 * runs >= series->side->runs.count;
}

static double size_of(const Series *series) {
  return series_mean(series, METRIC_QUIET) + (is_periodic(series) ? series_mean(series, METRIC_PERIODIC) : 0);
}

static double least_size_to_keep(const Join *join, double step) {
  double *sizes = NEW_ZEROED(double, join->pairs.count), total = 0, least = 0;
  vec_each (pair, &join->pairs)
    total += sizes[pair - join->pairs.items] = size_of(&pair->sides[BEFORE]);
  qsort(sizes, join->pairs.count, sizeof *sizes, compare_reals);
  double covered = 0;
  for (size_t i = join->pairs.count; i-- > 0 && covered < COVERAGE * total;)
    covered += least = sizes[i];
  free(sizes);
  return fmin(fmax(least, LEAST_SHARE * step), SURE_SHARE * step);
}

static void round_times(double *times, size_t count, double unit) {
  for (size_t run = 0; run < count; run++)
    times[run] = round(times[run] / unit) * unit;
}

static void add_to_small_rows(MainWork *work, const Series *series) {
  vec_each (sample, &series->samples)
    work->small_rows[sample->run] += sample_per_step(series, sample, METRIC_QUIET);
}

static void keep_row(MainWork *work, const Pair *pair) {
  const Series *series = &pair->sides[BEFORE];
  size_t runs = series->side->runs.count;
  WorkRow row = {pair->key, 0, series_mean(series, METRIC_CALLS), NEW_ZEROED(double, runs),
                 NEW_ZEROED(double, runs)};
  series_by_run(series, METRIC_QUIET, row.quiet);
  if (is_periodic(series))
    series_by_run(series, METRIC_PERIODIC, row.periodic);
  round_times(row.quiet, runs, work->unit);
  round_times(row.periodic, runs, work->unit);
  for (size_t run = 0; run < runs; run++)
    row.size += (row.quiet[run] + row.periodic[run]) / (double)runs;
  work->least_size = work->rows.count == 0 ? row.size : fmin(work->least_size, row.size);
  vec_push(&work->rows, row);
}

bool main_work_of(const RunSet *side, MainWork *work) {
  *work = (MainWork){.small_rows = NEW_ZEROED(double, side->runs.count)};
  View view = view_for_gate();
  join_sides(&work->join, &view, side, NULL);
  if (!(work->join.metrics[BEFORE] & METRIC_BIT(METRIC_QUIET)))
    return false;
  double step = 0;
  vec_each (pair, &work->join.pairs)
    step += series_mean(&pair->sides[BEFORE], METRIC_QUIET);
  bool is_chosen_already = side->source == FROM_BASELINE;
  work->unit = is_chosen_already ? 1 : pow(10, floor(log10(fmax(step / LEAST_UNITS_IN_A_STEP, 1))));
  double least = is_chosen_already ? 0 : least_size_to_keep(&work->join, step);
  vec_each (pair, &work->join.pairs) {
    const Series *series = &pair->sides[BEFORE];
    bool is_main = size_of(series) > 0 && size_of(series) >= least &&
                   (is_chosen_already || 2 * series->samples.count >= side->runs.count);
    if (is_main && strcmp(pair->key.name, SMALL_ROWS) != 0)
      keep_row(work, pair);
    else
      add_to_small_rows(work, series);
  }
  round_times(work->small_rows, side->runs.count, work->unit);
  return true;
}

void main_work_free(MainWork *work) {
  vec_each (row, &work->rows) {
    free(row->quiet);
    free(row->periodic);
  }
  vec_free(&work->rows);
  free(work->small_rows);
  join_free(&work->join);
}
