// Runs differ more than the steps within a run do, so the run is the sample, never the step.
#include "analyzers/compare/gate.h"

#include "analyzers/compare/causes.h"
#include "analyzers/compare/growth.h"

const char *const VERDICT_NAMES[VERDICT_COUNT] = {"pass", "inconclusive", "suspect", "regressed"};

static const double SIGNIFICANCE = 0.005, BOUND_TAIL = 0.05;
static const double LEAST_ROW_SHARE = 0.005, LEAST_ROW_GROWTH = 0.02; // of a step
static const double USUAL_DEVIATION = 0.02; // assumed where one run a side shows none

static const Column COLUMNS[] = {
    {"metric", COLUMN_TEXT, SHOWN},     {"name", COLUMN_TEXT, SHOWN},
    {"before", COLUMN_COUNT, SHOWN},    {"after", COLUMN_COUNT, SHOWN},
    {"unit", COLUMN_TEXT, SHOWN},       {"change_pct", COLUMN_PERCENT, SHOWN},
    {"low_pct", COLUMN_PERCENT, SHOWN}, {"high_pct", COLUMN_PERCENT, SHOWN},
    {"verdict", COLUMN_TEXT, SHOWN},
};

typedef struct {
  RunSet *baseline, *candidate;
  GateRules rules;
  Report *report;
  Table *checks;
  Verdict verdict;
} Gate;

Table *gate_add_checks(Report *report) {
  return report_add_section(report, "checks", "Checks", COLUMNS, COUNT_OF(COLUMNS));
}

static double bound(Growth growth, double direction) {
  return expm1(growth.logs.difference + direction * difference_margin(growth.logs, BOUND_TAIL));
}

static void add_check(Gate *gate, const char *metric, const char *name, Growth growth, Verdict verdict) {
  bool is_memory = strstr(metric, "memory");
  Cell *row = table_add_row(gate->checks);
  row[CHECK_METRIC].text = metric;
  row[CHECK_NAME] = table_text(gate->checks, name);
  row[CHECK_BEFORE].number = fixed_point(round(growth.before), is_memory ? COUNT_UNIT : 1);
  row[CHECK_AFTER].number = fixed_point(round(growth.after), is_memory ? COUNT_UNIT : 1);
  row[CHECK_UNIT].text = is_memory ? "bytes" : "us";
  row[CHECK_CHANGE].number = fixed_point(growth.change, 10000);
  if (growth.before > 0) {
    row[CHECK_LOW].number = fixed_point(bound(growth, -1), 10000);
    row[CHECK_HIGH].number = fixed_point(bound(growth, 1), 10000);
  }
  row[CHECK_VERDICT].text = VERDICT_NAMES[verdict];
}

static bool is_proven(const Gate *gate, Growth growth, double tests) {
  return growth.change > gate->rules.threshold && growth.p_value * tests < SIGNIFICANCE;
}

static Verdict judge(const Gate *gate, Growth growth, double suspect_above) {
  return is_proven(gate, growth, 1)                 ? VERDICT_REGRESSED
         : bound(growth, 1) < gate->rules.threshold ? VERDICT_PASS
         : growth.change > suspect_above            ? VERDICT_SUSPECT
                                                    : VERDICT_INCONCLUSIVE;
}

static void describe(Gate *gate, const char *what, Growth growth, void (*add_amount)(Buffer *, double)) {
  Buffer *out = &gate->report->headline;
  buffer_add(out, " ");
  add_brief_name(out, what);
  buffer_add(out, " went from ");
  add_amount(out, growth.before);
  buffer_add(out, " to ");
  add_amount(out, growth.after);
  if (isfinite(growth.change))
    buffer_printf(out, " (%+.1f%%)", 100 * growth.change);
  buffer_add(out, ".");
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

// A row can be proven slower where the whole step is too noisy to be.
static bool check_rows(Gate *gate, Growth step, bool describes) {
  View view = view_by_name();
  Join join;
  join_sides(&join, &view, gate->baseline, gate->candidate);
  typedef struct {
    const char *name;
    bool has_more_calls;
    Growth growth;
  } Candidate;
  Vec(Candidate) rows = {0};
  vec_each (pair, &join.pairs) {
    double larger =
        fmax(series_mean(&pair->sides[BEFORE], METRIC_WALL), series_mean(&pair->sides[AFTER], METRIC_WALL));
    if (larger >= LEAST_ROW_SHARE * step.before)
      vec_push(&rows, (Candidate){pair->key.name, pair_change(pair, METRIC_CALLS) >= LEAST_CHANGE_IN_CALLS,
                                  growth_of_row(pair, METRIC_WALL, step.before)});
  }
  const Candidate *worst = NULL;
  bool work_has_moved = has_work_moved(&join);
  vec_each (row, &rows) {
    double delta = row->growth.after - row->growth.before;
    if (step.change < 0 || (work_has_moved && row->has_more_calls) ||
        delta <= LEAST_ROW_GROWTH * step.before || !is_proven(gate, row->growth, (double)rows.count))
      continue;
    add_check(gate, "row_wall", row->name, row->growth, VERDICT_REGRESSED);
    worst = !worst || delta > worst->growth.after - worst->growth.before ? row : worst;
  }
  if (worst && describes)
    describe(gate, worst->name, worst->growth, add_duration);
  bool has_regressed = worst != NULL;
  vec_free(&rows);
  join_free(&join);
  return has_regressed;
}

static void advise_runs(Gate *gate, Growth growth) {
  enum { MOST_RUNS = 100 };
  Buffer *out = &gate->report->headline;
  if (gate->baseline->source == FROM_TABLES || gate->candidate->source == FROM_TABLES) {
    buffer_add(out, " A table is one run, which can prove nothing: gate on the traces of 4 runs a side.");
    return;
  }
  double deviation = isnan(growth.logs.deviation) ? USUAL_DEVIATION : growth.logs.deviation,
         limit = log1p(gate->rules.threshold);
  size_t needed = growth.change > gate->rules.threshold
                      ? samples_needed(growth.logs.difference, deviation, SIGNIFICANCE, MOST_RUNS)
                      : samples_needed(limit - growth.logs.difference, deviation, BOUND_TAIL, MOST_RUNS);
  if (needed)
    buffer_printf(out, " About %zu runs a side would settle it.",
                  max_size(needed, min_size(gate->baseline->runs.count, gate->candidate->runs.count) + 1));
  else
    buffer_printf(
        out,
        " Over %d runs a side would be needed to settle it; use a quieter machine or another --threshold.",
        MOST_RUNS);
}

// Tables have no wall time, so their CPU and device totals stand in.
static bool check_time(Gate *gate, Growth *unsettled, Error *error) {
  bool has_wall = gate->baseline->source != FROM_TABLES && gate->candidate->source != FROM_TABLES;
  Growth step = growth_of_runs(gate->baseline, gate->candidate, has_wall ? RUN_WALL : RUN_SELF_CPU);
  Growth device =
      growth_of_runs(gate->baseline, gate->candidate, has_wall ? RUN_DEVICE_BUSY : RUN_SELF_DEVICE);
  if (!(step.before > 0 && step.after > 0))
    return fail(error, "a side has no %s to compare", has_wall ? "elapsed time" : "self CPU time");
  Verdict on_step = judge(gate, step, 2 * gate->rules.threshold), on_device = VERDICT_PASS;
  add_check(gate, has_wall ? "step_wall" : "self_cpu", NULL, step, on_step);
  describe(gate,
           !has_wall                                   ? "CPU time"
           : gate->baseline->circumstances.marks_steps ? "Step time"
                                                       : "Wall time",
           step, add_duration);
  if (!isnan(device.before + device.after)) {
    on_device = judge(gate, device, gate->rules.threshold);
    add_check(gate, has_wall ? "device_busy" : "self_device", NULL, device, on_device);
  }
  gate->verdict =
      on_device == VERDICT_REGRESSED || (on_device == VERDICT_SUSPECT && on_step == VERDICT_INCONCLUSIVE)
          ? on_device
          : on_step;
  *unsettled = gate->verdict == on_step ? step : device;
  if (gate->verdict != on_step)
    describe(gate, "Device time", device, add_duration);
  if (has_wall && check_rows(gate, step, gate->verdict != VERDICT_REGRESSED))
    gate->verdict = VERDICT_REGRESSED;
  return true;
}

// Peak memory needs no repeats: it is enough that every run is over the threshold above every earlier one.
static bool check_memory(Gate *gate, Error *error) {
  bool on_device = !isnan(run_set_mean(gate->baseline, RUN_PEAK_DEVICE_MEM));
  Growth peak =
      growth_of_runs(gate->baseline, gate->candidate, on_device ? RUN_PEAK_DEVICE_MEM : RUN_PEAK_CPU_MEM);
  if (isnan(peak.before + peak.after)) {
    if (gate->rules.requires_memory)
      return fail(error, "peak memory is not recorded; gate on traces recorded with profile_memory=True");
    notes_add(&gate->report->notes,
              "peak memory is not recorded, so it is not checked; traces need profile_memory=True for that");
    return true;
  }
  bool has_regressed =
      is_proven(gate, peak, 1) || peak.least_after > peak.most_before * (1 + gate->rules.threshold);
  Verdict verdict = has_regressed                         ? VERDICT_REGRESSED
                    : peak.change > gate->rules.threshold ? VERDICT_INCONCLUSIVE
                                                          : VERDICT_PASS;
  add_check(gate, on_device ? "peak_device_memory" : "peak_cpu_memory", NULL, peak, verdict);
  if (verdict != VERDICT_PASS || !gate->rules.checks_time)
    describe(gate, on_device ? "Peak device memory" : "Peak CPU memory", peak, add_byte_count);
  gate->verdict = has_regressed || !gate->rules.checks_time ? verdict : gate->verdict;
  return true;
}

bool gate_compare(RunSet *baseline, RunSet *candidate, GateRules rules, Report *report, Verdict *verdict,
                  Error *error) {
  if (!check_recorded_alike(baseline, candidate, "the candidate", error) ||
      !agree_on_steps(baseline, candidate, &report->notes, error))
    return false;
  if (baseline->ranks && candidate->ranks && baseline->ranks != candidate->ranks)
    return fail(error, "the candidate has %jd rank%s and the baseline %jd; give both the same ranks",
                (intmax_t)candidate->ranks, plural((size_t)candidate->ranks), (intmax_t)baseline->ranks);
  Gate gate = {baseline, candidate, rules, report, &report->sections[0].table, VERDICT_PASS};
  Growth unsettled = {0};
  if ((rules.checks_time && !check_time(&gate, &unsettled, error)) ||
      (rules.checks_memory && !check_memory(&gate, error)))
    return false;
  add_causes(baseline, candidate, gate.verdict != VERDICT_PASS && unsettled.change > 0.01, report);
  if (rules.checks_time && (gate.verdict == VERDICT_INCONCLUSIVE || gate.verdict == VERDICT_SUSPECT))
    advise_runs(&gate, unsettled);
  *verdict = gate.verdict > *verdict ? gate.verdict : *verdict;
  return true;
}

void gate_conclude(Report *report, Verdict verdict, const RunSet *baseline, const RunSet *candidate) {
  static const char *const OPENINGS[VERDICT_COUNT] = {"Pass.", "Inconclusive.", "Suspect.", "Regressed."};
  report->verdict = VERDICT_NAMES[verdict];
  report->baseline_runs = baseline->runs.count;
  report->candidate_runs = candidate->runs.count;
  Buffer headline = {0};
  buffer_add(&headline, OPENINGS[verdict]);
  buffer_add_utf8(&headline, buffer_slice(&report->headline));
  if (baseline->runs.count > 0)
    buffer_printf(&headline, " Runs: %zu before, %zu after.", baseline->runs.count, candidate->runs.count);
  buffer_text(&headline);
  vec_free(&report->headline);
  report->headline = headline;
}
