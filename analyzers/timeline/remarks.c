#include "analyzers/timeline/remarks.h"

#include "analyzers/timeline/false_stamps.h"
#include "analyzers/timeline/lost_work.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"

static const double MILLISECOND = 1e6;

static void remark_on_runtime_clock(const RuntimeClock *clock, Remarks *remarks) {
  if (clock->stays_off)
    notes_add(clock->stays_far_off ? &remarks->faults : &remarks->warnings,
              "the launches' clock disagrees with the ops', so kernels count for the wrong ops%s",
              clock->stays_far_off ? " and steps" : "");
  else if (clock->shift)
    notes_add(
        &remarks->warnings,
        "the launches' clock was off, so they are moved to fit their ops; they were stamped %.3f ms too %s",
        (double)llabs(clock->shift) / MILLISECOND, clock->shift > 0 ? "early" : "late");
}

// Work that runs across a jump has a wrong duration. Drift is corrected in steps that are too small to
// matter.
static void remark_on_device_clocks(const DeviceClocks *clock, Remarks *remarks) {
  enum { LARGEST_STEP_OF_DRIFT = 3000000 };
  if (clock->jump > LARGEST_STEP_OF_DRIFT)
    notes_add(
        &remarks->faults,
        "a device's clock jumped, so its work is moved to fit its launches, but times near the jump may be "
        "wrong; it jumped by %.1f ms",
        (double)clock->jump / MILLISECOND);
  else if (clock->shift)
    notes_add(
        &remarks->warnings,
        "a device's clock was off, so its work is moved to fit its launches; it was stamped %.1f ms too %s",
        (double)llabs(clock->shift) / MILLISECOND, clock->shift > 0 ? "early" : "late");
}

static void remark_on_device(Timeline *timeline, Remarks *remarks) {
  LaunchCount count = timeline_count_launches(timeline, NULL);
  if (count.lost > 0)
    notes_add(&remarks->warnings,
              "the profiler lost kernels, so device times are too low; %jd of %jd launches have no kernel",
              (intmax_t)count.lost, (intmax_t)count.launches);
  const Mending *mending = &timeline->mending;
  if (mending->repeated_events > 0)
    notes_add(&remarks->warnings, "the profiler wrote some device work twice, which counts once; %zu event%s",
              mending->repeated_events, plural(mending->repeated_events));
  remark_on_runtime_clock(&mending->runtime, remarks);
  remark_on_device_clocks(&mending->devices, remarks);
}

static void remark_on_graphs(const Timeline *timeline, Remarks *remarks) {
  const Replays *replays = &timeline->replays;
  const Events *host = &timeline->trace->host;
  // A plain CUDA program has no ops to miss.
  if (replays->unmatched > 0 && (timeline->options->captures || memchr(host->kind, KIND_OP, host->count)))
    notes_add(
        &remarks->warnings,
        "no capture matches some graph launches, so their kernels have no op; %zu of %zu, the first with %zu "
        "device event%s",
        replays->unmatched, replays->unmatched + replays->joined, replays->size_of_first_unmatched,
        plural(replays->size_of_first_unmatched));
  if (replays->joined > 0)
    notes_add(&remarks->notes, "kernels that a graph replays count for the ops of its capture");
  if (replays->has_ambiguous_shapes)
    notes_add(&remarks->notes,
              "several captures fit a graph's launch, so the shapes in which they differ are blank");
}

static void remark_on_steps(Timeline *timeline, bool needs_steps, Remarks *remarks) {
  static const char *const FOUND_BY[STEP_RULE_COUNT] = {[STEPS_OF_SERVER] = "the server's names for them",
                                                        [STEPS_OF_UPDATES] = "the optimizer's updates",
                                                        [STEPS_OF_FETCHES] = "the data loader's batches",
                                                        [STEPS_OF_PASSES] = "the period of the model's ops"};
  static const char *const LEFT_OUT[UNSTEADINESS_COUNT] = {
      [UNSTEADY_WARM_UP] = "a first step that is far slower than the rest is warm-up, and",
      [UNSTEADY_QUEUED] = "a first step that waits for the warm-up's device work",
      [UNSTEADY_PARTIAL] = "a step of which the trace holds only a part",
      [UNSTEADY_EMPTY] = "a last step with no work in it"};
  const Steps *steps = timeline_steps(timeline);
  const Selection *selection = timeline_selection(timeline);
  if (FOUND_BY[steps->rule])
    notes_add(&remarks->notes, "the trace marks no steps, so they were found by %s; --step-name picks others",
              FOUND_BY[steps->rule]);
  if (!steps->exist && needs_steps) {
    Buffer advice = {0};
    steps_suggest_names(timeline, &advice);
    notes_add(&remarks->notes, "the trace marks no steps and shows no loop, so all of it counts as one; %s",
              buffer_text(&advice));
    vec_free(&advice);
  }
  for (Unsteadiness reason = STEADY + 1; reason < UNSTEADINESS_COUNT; reason++)
    if (selection->left_out & 1U << reason)
      notes_add(&remarks->notes, "%s is left out of means", LEFT_OUT[reason]);
  if (selection->keeps_queued_step)
    notes_add(&remarks->warnings, "the only step waits for the warm-up's device work, so it looks slower "
                                  "than it is; record more steps");
}

void timeline_add_remarks(Timeline *timeline, bool needs_steps, Remarks *remarks) {
  remark_on_device(timeline, remarks);
  describe_false_durations(timeline, &remarks->faults);
  remark_on_graphs(timeline, remarks);
  remark_on_steps(timeline, needs_steps, remarks);
}

void remarks_free(Remarks *remarks) {
  pool_free(&remarks->warnings);
  pool_free(&remarks->faults);
  pool_free(&remarks->notes);
}

void steps_suggest_names(Timeline *timeline, Buffer *out) {
  enum { SUGGESTIONS = 3 };
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  size_t name_count = pool_count(&trace->strings), suggested = 0;
  int64_t *calls = NEW_ZEROED(int64_t, name_count), *time = NEW_ZEROED(int64_t, name_count);
  for (size_t row = 0; row < host->count; row++) {
    if (host->kind[row] == KIND_ANNOTATION || !trace->is_pytorch) {
      calls[host->name[row]]++;
      time[host->name[row]] += host->duration[row];
    }
  }
  for (; suggested < SUGGESTIONS; suggested++) {
    uint32_t longest = 0;
    for (uint32_t name = 1; name < name_count; name++)
      if (calls[name] > 1 && (longest == 0 || time[name] > time[longest]))
        longest = name;
    if (longest == 0)
      break;
    buffer_printf(out, "%s'%.80s' (%jd times)", suggested ? ", " : "try --step-name with one of ",
                  trace_text(trace, longest), (intmax_t)calls[longest]);
    calls[longest] = 0;
  }
  if (suggested == 0)
    buffer_printf(out, "%sname an annotation with --step-name",
                  trace->is_pytorch ? "call prof.step() under a schedule, or " : "");
  free(calls);
  free(time);
}
