#include "analyzers/compare/memory_check.h"

// Peaks need no repeats where they do not overlap. They move from step to step where other threads free the
// buffers, so every new step must be higher. Only for one device that was steady is every new run enough.
static bool is_plainly_higher(const Judge *judge, Growth peak, StepColumn column) {
  double factor = 1 + judge->rules.threshold;
  double lowest_before = run_set_lowest_peak(judge->sides.before, column),
         lowest_after = run_set_lowest_peak(judge->sides.after, column);
  bool was_steady = column == STEP_PEAK_DEVICE_MEM && judge->sides.after->ranks <= 1 &&
                    !(lowest_before * factor < peak.most_before);
  return (was_steady || isnan(lowest_after) ? peak.least_after : lowest_after) > peak.most_before * factor;
}

bool check_memory(const Judge *judge, Verdict *verdict, Error *error) {
  const RunSet *before = judge->sides.before, *after = judge->sides.after;
  bool on_device = !isnan(run_set_mean(before, RUN_PEAK_DEVICE_MEM));
  Growth peak = growth_of_runs(before, after, on_device ? RUN_PEAK_DEVICE_MEM : RUN_PEAK_CPU_MEM);
  *verdict = VERDICT_PASS;
  if (isnan(peak.before + peak.after)) {
    if (judge->rules.requires_memory)
      return fail(error, "peak memory is not recorded; gate on traces recorded with profile_memory=True");
    notes_add(judge->notes,
              "peak memory is not recorded, so it is not checked; traces need profile_memory=True for that");
    return true;
  }
  if (judge_is_proven(judge, peak, 1) ||
      is_plainly_higher(judge, peak, on_device ? STEP_PEAK_DEVICE_MEM : STEP_PEAK_CPU_MEM))
    *verdict = VERDICT_REGRESSED;
  else if (peak.change > judge->rules.threshold)
    *verdict = VERDICT_INCONCLUSIVE;
  judge_add_check(judge, on_device ? "peak_device_memory" : "peak_cpu_memory", NULL, peak, *verdict);
  if (*verdict != VERDICT_PASS || !judge->rules.checks_time)
    judge_describe(judge, on_device ? "Peak device memory" : "Peak CPU memory", peak, add_byte_count);
  if (*verdict == VERDICT_INCONCLUSIVE)
    buffer_add(judge->sentences, " The peaks vary too much to prove that; more runs would settle it.");
  if (!on_device)
    notes_add(judge->notes, "peak CPU memory leaves out what was allocated before recording began, such as "
                            "the weights, so the process as a whole changed by a smaller share");
  return true;
}
