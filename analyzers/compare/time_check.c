#include "analyzers/compare/time_check.h"

#include "analyzers/compare/row_checks.h"

static const double LIKELY = 0.05, VERY_LIKELY = 0.01; // p values that point one way, and prove nothing
static const double USUAL_DEVIATION = 0.02;            // assumed where one run a side shows none
static const double LEAST_NOTED_CHANGE = 0.01;
// Runs of the same code seldom differ by this much on a noisy machine.
static const double SUSPECT_IF_CALIBRATED = 0.08, SUSPECT_IF_QUIET = 0.18;
// Quiet time has two tests. The means' tests get still less of the significance unless quiet time agrees.
static const double QUIET_TESTS = 2, CAUTION_WITH_MEANS = 5;

typedef struct {
  const Judge *judge;
  Evidence *evidence;
  bool has_wall; // tables have none, so their CPU and device totals stand in
  Growth mean, quiet, calibrated, device;
  bool mean_proves, quiet_proves, calibrated_proves;
  bool may_have_grown; // by its quiet time; calibration cannot tell from other rows getting faster
  double caution;
} Times;

static bool is_likely_over(Growth growth, double limit) {
  return growth.change > limit && !(growth.p_value > LIKELY);
}

static Verdict judge_mean_alone(const Judge *judge, Growth growth, double suspect_above) {
  return judge_is_proven(judge, growth, 1) ? VERDICT_REGRESSED
         : judge_is_within(judge, growth)  ? VERDICT_PASS
         : growth.change > suspect_above   ? VERDICT_SUSPECT
                                           : VERDICT_INCONCLUSIVE;
}

static void measure_quiet_step(Times *times) {
  const Judge *judge = times->judge;
  Evidence *evidence = times->evidence;
  evidence_check_calibration(evidence, judge->sides.before->runs.count, judge->significance);
  double *calibrated = evidence_calibrated_step(evidence);
  times->quiet = judge_growth(judge, evidence->quiet, 0);
  times->calibrated = judge_growth(judge, calibrated, 0);
  free(calibrated);
  double least = least_row_growth(judge);
  times->may_have_grown = growth_upper_bound(times->quiet, judge->significance) > least;
  bool agrees = times->calibrated.change > least && times->calibrated.p_value < VERY_LIKELY;
  times->caution = agrees ? 1 : CAUTION_WITH_MEANS;
  times->mean_proves = judge_is_proven(judge, times->mean, times->caution);
  times->quiet_proves = judge_is_proven(judge, times->quiet, QUIET_TESTS);
  times->calibrated_proves = times->may_have_grown && judge_is_proven(judge, times->calibrated, QUIET_TESTS);
}

static bool is_suspect(const Times *times) {
  double threshold = times->judge->rules.threshold;
  Growth quiet = times->quiet;
  return (is_likely_over(times->calibrated, fmax(2 * threshold, SUSPECT_IF_CALIBRATED)) &&
          quiet.change > threshold) ||
         (is_likely_over(quiet, fmax(2 * threshold, SUSPECT_IF_QUIET)) &&
          quiet.least_after > quiet.most_before * (1 + threshold));
}

// How much everything could have slowed alike, which calibration would take for the machine.
static double hidden_slowdown(const Times *times) {
  double tail = times->judge->bound_tail;
  return fmin(growth_upper_bound(times->quiet, tail), growth_upper_bound(times->mean, tail));
}

static Verdict judge_with_quiet_time(const Times *times) {
  const Judge *judge = times->judge;
  double threshold = judge->rules.threshold;
  if (times->mean_proves || times->quiet_proves || times->calibrated_proves)
    return VERDICT_REGRESSED;
  bool is_within = judge_is_within(judge, times->calibrated) ||
                   (judge_is_within(judge, times->quiet) && judge_is_within(judge, times->mean));
  if (is_within && !is_likely_over(times->mean, threshold) && !is_likely_over(times->quiet, threshold))
    return judge->rules.is_strict && hidden_slowdown(times) >= threshold ? VERDICT_INCONCLUSIVE
                                                                         : VERDICT_PASS;
  return is_suspect(times) ? VERDICT_SUSPECT : VERDICT_INCONCLUSIVE;
}

static void report_step(const Times *times, Verdict verdict) {
  const Judge *judge = times->judge;
  judge_add_check(judge, times->has_wall ? "step_wall" : "self_cpu", NULL, times->mean, verdict);
  judge_describe(judge,
                 !times->has_wall                                 ? "CPU time"
                 : judge->sides.before->circumstances.marks_steps ? "Step time"
                                                                  : "Wall time",
                 times->mean, add_duration);
  if (!times->evidence)
    return;
  judge_add_check(judge, "step_quiet", NULL, times->quiet,
                  times->quiet_proves ? VERDICT_REGRESSED : VERDICT_COUNT);
  if (times->evidence->is_calibrated)
    judge_add_check(judge, "step_calibrated", NULL, times->calibrated,
                    times->calibrated_proves ? VERDICT_REGRESSED : VERDICT_COUNT);
  // With one run a side, nothing tells a slower machine from slower code, and calibration takes both out.
  bool trusts_calibration =
      times->calibrated_proves || (!times->quiet_proves && !isnan(times->calibrated.p_value));
  Growth steady = trusts_calibration ? times->calibrated : times->quiet;
  if (!times->mean_proves && fabs(steady.change - times->mean.change) >= LEAST_NOTED_CHANGE) {
    buffer_add(judge->sentences, " Without the machine's noise, it went ");
    add_growth(judge->sentences, steady, add_duration);
    buffer_add(judge->sentences, ".");
  }
}

static void check_device(const Times *times, TimeFinding *finding) {
  const Judge *judge = times->judge;
  if (isnan(times->device.before + times->device.after))
    return;
  Verdict verdict = judge_mean_alone(judge, times->device, judge->rules.threshold);
  if (verdict == VERDICT_SUSPECT && times->evidence &&
      (times->device.p_value > LIKELY || times->quiet.change <= least_row_growth(judge)))
    verdict = VERDICT_INCONCLUSIVE;
  judge_add_check(judge, times->has_wall ? "device_busy" : "self_device", NULL, times->device, verdict);
  // A step that is within the threshold has hidden the device's growth.
  if (finding->verdict == VERDICT_PASS && verdict != VERDICT_REGRESSED)
    verdict = times->evidence && verdict != VERDICT_PASS ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
  if (verdict <= finding->verdict)
    return;
  finding->verdict = verdict;
  finding->deciding = times->device;
  judge_describe(judge, "Device time", times->device, add_duration);
}

static void check_rows(const Times *times, TimeFinding *finding) {
  const Judge *judge = times->judge;
  RowFinding rows = check_mean_rows(judge, times->mean, times->caution);
  bool is_doubtful = times->evidence && rows.is_doubtful;
  if (times->evidence && times->may_have_grown && !rows.has_regressed && !times->mean_proves) {
    rows = check_quiet_rows(judge, times->evidence, times->calibrated);
    finding->basis.lens = rows.lens;
    is_doubtful |= rows.is_doubtful;
  }
  if (rows.has_regressed && finding->verdict != VERDICT_REGRESSED) {
    judge_describe(judge, buffer_text(&rows.name), rows.growth, add_duration);
    finding->verdict = VERDICT_REGRESSED;
    finding->has_grown = times->evidence || finding->deciding.change > LEAST_NOTED_CHANGE;
  } else if (is_doubtful && finding->verdict == VERDICT_PASS) {
    buffer_add(judge->sentences, " A row may have grown by more than the threshold.");
    finding->verdict = VERDICT_INCONCLUSIVE;
    finding->has_grown = true;
  }
  vec_free(&rows.name);
}

static void tell_what_may_be_hidden(const Times *times, TimeFinding *finding) {
  const Judge *judge = times->judge;
  double hidden = hidden_slowdown(times);
  if (finding->verdict > VERDICT_INCONCLUSIVE || !judge_is_within(judge, times->calibrated) ||
      hidden < judge->rules.threshold)
    return;
  buffer_printf(judge->sentences, " The noise could hide a slowdown of everything alike, of up to %.1f%%.",
                100 * hidden);
  finding->deciding = times->quiet;
}

bool check_time(const Judge *judge, Evidence *evidence, TimeFinding *finding, Error *error) {
  const RunSet *before = judge->sides.before, *after = judge->sides.after;
  Times times = {judge, evidence, before->source != FROM_TABLES && after->source != FROM_TABLES,
                 .caution = 1};
  times.mean = growth_of_runs(before, after, times.has_wall ? RUN_WALL : RUN_SELF_CPU);
  times.device = growth_of_runs(before, after, times.has_wall ? RUN_DEVICE_BUSY : RUN_SELF_DEVICE);
  if (!(times.mean.before > 0 && times.mean.after > 0))
    return before->is_cut || after->is_cut
               ? fail(error, "a side is a shortened table or a filtered CSV, which has no total to judge; "
                             "gate on the whole table, or better on traces")
               : fail(error, "a side has no %s to compare",
                      times.has_wall ? "elapsed time" : "self CPU time");
  if (evidence)
    measure_quiet_step(&times);
  *finding =
      (TimeFinding){.verdict = evidence ? judge_with_quiet_time(&times)
                                        : judge_mean_alone(judge, times.mean, 2 * judge->rules.threshold),
                    .deciding = evidence ? times.calibrated : times.mean,
                    .basis.evidence = times.mean_proves ? NULL : evidence};
  finding->leans_over = evidence && times.quiet.change > judge->rules.threshold;
  report_step(&times, finding->verdict);
  check_device(&times, finding);
  finding->has_grown = finding->verdict == VERDICT_REGRESSED ||
                       (finding->verdict != VERDICT_PASS && finding->deciding.change > LEAST_NOTED_CHANGE);
  if (times.has_wall)
    check_rows(&times, finding);
  if (evidence)
    tell_what_may_be_hidden(&times, finding);
  return true;
}

void advise_runs(const Judge *judge, const TimeFinding *finding) {
  enum { MOST_RUNS = 100 };
  const RunSet *before = judge->sides.before, *after = judge->sides.after;
  Buffer *out = judge->sentences;
  if (before->source == FROM_TABLES || after->source == FROM_TABLES) {
    buffer_add(out, " A table is one run, which can prove nothing: gate on the traces of 4 runs a side.");
    return;
  }
  Difference logs = finding->deciding.logs;
  double deviation = isnan(logs.deviation) ? USUAL_DEVIATION : logs.deviation,
         limit = log1p(judge->rules.threshold);
  size_t needed = finding->deciding.change > judge->rules.threshold
                      ? samples_needed(logs.difference, deviation, judge->significance, MOST_RUNS)
                      : samples_needed(limit - logs.difference, deviation, judge->bound_tail, MOST_RUNS);
  if (needed)
    buffer_printf(out, " About %zu runs a side would settle it.",
                  max_size(needed, min_size(before->runs.count, after->runs.count) + 1));
  else
    buffer_printf(
        out,
        " Over %d runs a side would be needed to settle it; use a quieter machine or another --threshold.",
        MOST_RUNS);
}
