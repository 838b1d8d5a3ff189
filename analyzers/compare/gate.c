#include "analyzers/compare/gate.h"

#include "analyzers/compare/explanations.h"
#include "analyzers/compare/memory_check.h"
#include "analyzers/compare/time_check.h"
#include "analyzers/compare/workload.h"

// The outcome for one type of step.
typedef struct {
  Judge judge;
  Evidence evidence;
  TimeFinding time;
  Verdict verdict;
  Buffer sentences;
} TypeResult;

static bool check_comparable(Matchup sides, Error *error) {
  const RunSet *before = sides.before, *after = sides.after;
  if (before->ranks && after->ranks && before->ranks != after->ranks)
    return fail(error, "the candidate has %jd rank%s and the baseline %jd; give both the same ranks",
                (intmax_t)after->ranks, plural((size_t)after->ranks), (intmax_t)before->ranks);
  return check_recorded_alike(before, after, "the candidate", error);
}

static bool judge_type(TypeResult *result, Error *error) {
  const Judge *judge = &result->judge;
  if (!check_comparable(judge->sides, error))
    return false;
  if (judge->rules.checks_time) {
    bool has_evidence = evidence_of((const RunSet *[]){judge->sides.before, judge->sides.after}, 2,
                                    &result->evidence, judge->notes);
    if (!check_time(judge, has_evidence ? &result->evidence : NULL, &result->time, error))
      return false;
  }
  Verdict on_memory = VERDICT_PASS;
  if (judge->rules.checks_memory && !check_memory(judge, &on_memory, error))
    return false;
  result->verdict = worse_verdict(result->time.verdict, on_memory);
  return true;
}

// Doing less is no way to pass, and it is suspect if each unit of work now takes much longer.
static Verdict judge_workload(const Judge *judge, Buffer *out) {
  double ratio = describe_workload(judge->sides, out);
  if (ratio >= 1)
    return VERDICT_PASS;
  Growth step = growth_of_runs(judge->sides.before, judge->sides.after, RUN_WALL);
  Growth unit = {step.before, step.after / ratio, (1 + step.change) / ratio - 1, .p_value = NAN};
  unit.logs = step.logs;
  unit.logs.difference -= log(ratio);
  bool is_suspect = judge->rules.checks_time && unit.change > 2 * judge->rules.threshold &&
                    !(growth_lower_bound(unit, judge->bound_tail) < 0);
  Verdict verdict = is_suspect ? VERDICT_SUSPECT : VERDICT_INCONCLUSIVE;
  judge_add_check(judge, "same_work_wall", NULL, unit, verdict);
  buffer_printf(out, " A step does less, and its time for the same work changed by %+.1f%%.",
                100 * unit.change);
  return verdict;
}

static Verdict judge_workloads(const Matchups *matchups, const TypeResult *results, Buffer *out) {
  Verdict verdict = VERDICT_PASS;
  if (matchups->lost_type) {
    buffer_printf(out, " The workload changed: there are no %s steps any more.", matchups->lost_type);
    verdict = VERDICT_INCONCLUSIVE;
  }
  for (size_t i = 0; i < matchups->count; i++)
    verdict = worse_verdict(verdict, judge_workload(&results[i].judge, out));
  return verdict;
}

// The type with the worst verdict comes first, with its causes.
static void write_up(const Matchups *matchups, TypeResult *results, Report *report, Ruling *ruling) {
  TypeResult *worst = results;
  for (size_t i = 0; i < matchups->count; i++)
    worst = results[i].verdict > worst->verdict ? &results[i] : worst;
  ruling->verdict = worse_verdict(worst->verdict, judge_workloads(matchups, results, &report->headline));
  bool is_unsettled = worst->verdict == VERDICT_INCONCLUSIVE || worst->verdict == VERDICT_SUSPECT;
  ruling->needs_more_runs = is_unsettled;
  for (size_t i = 0; i < matchups->count && worst->verdict == VERDICT_PASS; i++)
    ruling->needs_more_runs |= results[i].time.leans_over;
  add_causes(&worst->judge, worst->time.basis, worst->time.has_grown, report);
  if (worst->verdict != VERDICT_PASS)
    explain_change(worst->judge.sides, &worst->sentences);
  if (is_unsettled && worst->time.verdict != VERDICT_PASS)
    advise_runs(&worst->judge, &worst->time);
  buffer_add_slice(&report->headline, buffer_slice(&worst->sentences));
  for (size_t i = 0; i < matchups->count; i++)
    if (&results[i] != worst)
      buffer_add_slice(&report->headline, buffer_slice(&results[i].sentences));
}

bool gate_compare(RunSets *baseline, RunSets *candidate, GateRules rules, Report *report, Ruling *ruling,
                  Error *error) {
  Matchups matchups;
  if (!match_sides(baseline, candidate, &matchups, &report->notes, error))
    return false;
  TypeResult results[STEP_TYPE_COUNT] = {0};
  bool succeeded = true;
  for (size_t i = 0; i < matchups.count && succeeded; i++) {
    results[i].judge = judge_for(matchups.items[i], rules, matchups.count, report, &results[i].sentences);
    succeeded = judge_type(&results[i], error);
  }
  if (succeeded)
    write_up(&matchups, results, report, ruling);
  for (size_t i = 0; i < matchups.count; i++) {
    evidence_free(&results[i].evidence);
    vec_free(&results[i].sentences);
  }
  return succeeded;
}

void gate_conclude(Report *report, Verdict verdict, const RunSets *baseline, const RunSets *candidate) {
  static const char *const OPENINGS[VERDICT_COUNT] = {"Pass.", "Inconclusive.", "Suspect.", "Regressed."};
  report->verdict = VERDICT_NAMES[verdict];
  report->baseline_runs = run_sets_count_runs(baseline);
  report->candidate_runs = run_sets_count_runs(candidate);
  Buffer headline = {0};
  buffer_add(&headline, OPENINGS[verdict]);
  buffer_add_utf8(&headline, buffer_slice(&report->headline));
  if (report->baseline_runs > 0)
    buffer_printf(&headline, " Runs: %zu before, %zu after.", report->baseline_runs, report->candidate_runs);
  buffer_text(&headline);
  vec_free(&report->headline);
  report->headline = headline;
}
