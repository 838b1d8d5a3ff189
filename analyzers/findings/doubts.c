#include "analyzers/findings/doubts.h"

bool find_lost_kernels(const Evidence *evidence, Finding *finding) {
  enum { MOST_LOST_PCT = 25, FEWEST_LOST = 10 };
  int64_t launches = 0, lost = 0;
  vec_each (facts, &evidence->summary->traces) {
    add_to(&launches, or_zero(facts->kernel_launches));
    add_to(&lost, or_zero(facts->lost_kernels));
  }
  if (lost < FEWEST_LOST || percent(lost, launches) <= MOST_LOST_PCT)
    return false;
  add_words(&finding->title, "The trace lacks %S kernels", lost == launches ? "its" : "many of its");
  add_words(&finding->evidence,
            "%I of its %I launches have no kernel, so it cannot show what limits the work.", lost, launches);
  add_words(
      &finding->advice,
      lost == launches
          ? "Record again with the kernels' times, and without hardware counters, which slow every launch."
          : "Record fewer steps, so that the profiler's buffers hold them all.");
  return true;
}

// Each gives its reason, and the advice for a better trace if there is any.
typedef bool Doubt(const Evidence *evidence, Finding *doubt);

static bool rests_on_idle_time(Fix fix) {
  return fix == FIX_GRAPHS || fix == FIX_HOST_STALLS;
}

// The largest culprit, if the fix is that of stalls.
static const Cell *largest_stall(const Evidence *evidence, Fix fix) {
  return fix == FIX_HOST_STALLS ? culprit_at(evidence, fix, 0) : NULL;
}

static bool is_unnamed(const Cell *stall) {
  return stall && strcmp(stall[CULPRIT_NAME].text, OUTSIDE_OPS) == 0 && !stall[CULPRIT_PLACE].text;
}

static void add_longest_stalls(const Evidence *evidence, Finding *doubt) {
  if (doubt->fix != FIX_HOST_STALLS)
    return;
  add_words(&doubt->evidence, " Most of the host's long stretches are in ");
  list_culprits(&doubt->evidence, evidence, doubt->fix);
  add_words(&doubt->evidence, ".");
}

static bool lacks_the_host(const Evidence *evidence, Finding *doubt) {
  const Diagnosis *diagnosis = evidence->diagnosis;
  if (doubt->fix != FIX_GRAPHS || has_span(diagnosis, NULL) ||
      calls_of_rows(diagnosis, KIND_RUNTIME, NULL) > 0)
    return false;
  add_words(&doubt->evidence, "It holds the device's work, but nothing of the host.");
  add_words(&doubt->advice, "Record the runtime's calls too, and give tracecsv both.");
  return true;
}

static bool is_a_capture(const Evidence *evidence, Finding *doubt) {
  const Diagnosis *diagnosis = evidence->diagnosis;
  double launches = calls_of_rows(diagnosis, KIND_RUNTIME, "LaunchKernel");
  if (!rests_on_idle_time(doubt->fix) || calls_of_rows(diagnosis, KIND_RUNTIME, "StreamBeginCapture") == 0 ||
      launches <= 2 * device_work_count(evidence))
    return false;
  add_words(&doubt->title, "The trace is of a graph's capture, not of the work");
  add_words(&doubt->evidence,
            "The host captures a graph, so most of its %C launches are recorded and not run.", launches);
  add_words(&doubt->advice, "Record the steps that replay the graph, and give this trace as --capture.");
  return true;
}

// A tool that samples launches keeps the ops around them, and none of those that only allocate or make a
// view. The kernels that it drops leave the others waiting behind nothing.
static bool is_a_sample(const Evidence *evidence, Finding *doubt) {
  enum { MANY_OPS = 100, LEAST_QUEUED_PCT = 10 };
  const Diagnosis *diagnosis = evidence->diagnosis;
  const Cell *queued = culprit_totals(evidence, FIX_QUEUE);
  double ops = calls_of_rows(diagnosis, KIND_OP, "aten::"),
         share = queued
                     ? 100 * per_step(evidence, queued[CULPRIT_AMOUNT]) / (double)evidence->forecast->before
                     : 0;
  if (!rests_on_idle_time(doubt->fix) || ops < MANY_OPS || share < LEAST_QUEUED_PCT ||
      calls_of_rows(diagnosis, KIND_OP, "aten::empty|aten::as_strided|aten::view") > 0)
    return false;
  add_words(&doubt->evidence,
            "Events seem to have been taken out of the trace: none of %C ops %S allocates or makes a view, "
            "and for %P of the time launched work waits behind nothing.",
            ops, each_step(evidence), share);
  add_words(&doubt->advice, "Give tracecsv the trace as the profiler wrote it.");
  return true;
}

static bool has_too_little_work(const Evidence *evidence, Finding *doubt) {
  enum { FEWEST_KERNELS = 10 };
  double kernels = round(device_work_count(evidence) * (double)evidence->step_count);
  if (!summary_has_device(evidence->summary) || kernels >= FEWEST_KERNELS ||
      (doubt->fix != FIX_GRAPHS && !is_unnamed(largest_stall(evidence, doubt->fix))))
    return false;
  add_words(&doubt->evidence, "It runs only %C %S, which is too little to judge by.", kernels,
            kernels == 1 ? "kernel or copy" : "kernels and copies");
  add_longest_stalls(evidence, doubt);
  add_words(&doubt->advice, "Record a few whole steps of the real work.");
  return true;
}

static void advise_marking_steps(const Evidence *evidence, Finding *doubt) {
  add_words(
      &doubt->advice,
      SUITED(evidence, .any = "Record several steps, and name the span of one with --step-name.",
             .pytorch = "Record several steps, and call prof.step() after each.",
             .jax = "Record several steps after a warm-up, each in a jax.profiler.StepTraceAnnotation.",
             .tensorflow =
                 "Record several whole steps, each in a tf.profiler.experimental.Trace with a step_num."));
}

// Where no step tells which threads drive the work, the replay takes all of them to take turns.
static bool has_threads_side_by_side(const Evidence *evidence, Finding *doubt) {
  enum { MOST_THREADS = 2 };
  int64_t host_time = 0;
  vec_each (facts, &evidence->summary->traces)
    add_to(&host_time, or_zero(facts->totals.self_cpu));
  double threads = per_step(evidence, (Cell){.number = host_time}) / (double)evidence->forecast->before;
  if (!(rests_on_idle_time(doubt->fix) || doubt->fix == FIX_SYNCS || doubt->fix == FIX_PAGEABLE_COPIES) ||
      diagnosis_has_steps(evidence->diagnosis) || !(threads > MOST_THREADS))
    return false;
  add_words(&doubt->evidence,
            "On average %C threads are in a span at once, and no steps tell which of them hold up the work.",
            threads);
  add_longest_stalls(evidence, doubt);
  advise_marking_steps(evidence, doubt);
  return true;
}

static bool follows_the_work(const Evidence *evidence, Finding *doubt) {
  const Cell *stall = largest_stall(evidence, doubt->fix);
  if (!stall || compare_text(stall[CULPRIT_NEXT].text, AFTER_LAST_OP) != 0)
    return false;
  add_words(&doubt->evidence,
            "The longest stretch, %W (%T), may be the end of the program or of the recording.", stall,
            per_step(evidence, stall[CULPRIT_AMOUNT]));
  return true;
}

static bool may_be_set_up(const Evidence *evidence, Finding *doubt) {
  if (!is_unnamed(largest_stall(evidence, doubt->fix)) || diagnosis_has_steps(evidence->diagnosis))
    return false;
  add_words(&doubt->evidence,
            "Nothing is recorded on the host for %T, of which the largest part is %W. Without steps, that "
            "may be set-up or a wait as well as work.",
            per_step(evidence, culprit_totals(evidence, doubt->fix)[CULPRIT_AMOUNT]),
            largest_stall(evidence, doubt->fix));
  advise_marking_steps(evidence, doubt);
  return true;
}

// The thread that calls backward() waits while autograd's own thread works.
static bool lacks_the_backward_thread(const Evidence *evidence, Finding *doubt) {
  const Cell *stall = largest_stall(evidence, doubt->fix);
  if (!stall || evidence->platform.framework != FRAMEWORK_PYTORCH ||
      !contains_any(stall[CULPRIT_NAME].text, "backward") ||
      calls_of_rows(evidence->diagnosis, KIND_OP, "backward") > 0)
    return false;
  add_words(&doubt->title, "The trace lacks the backward pass");
  add_words(&doubt->evidence,
            "%W takes %T %S, but no backward op is recorded: they run on a thread that is not here.", stall,
            per_step(evidence, stall[CULPRIT_AMOUNT]), each_step(evidence));
  add_words(&doubt->advice, "Give tracecsv a trace with all of the process's threads.");
  return true;
}

// A thread that loses its core stands still for a few time slices, wherever it happens to be.
static bool is_a_busy_machine(const Evidence *evidence, Finding *doubt) {
  enum { LONGEST_PAUSE = 20000000 };
  const Cell *stall = largest_stall(evidence, doubt->fix), *all = culprit_totals(evidence, doubt->fix);
  if (!stall || stall[CULPRIT_AMOUNT].number / LONGEST_PAUSE >= stall[CULPRIT_CALLS].number ||
      stall[CULPRIT_STEPS].number >= evidence->step_count - evidence->step_count / 2 ||
      (recurs(evidence, stall) && stall[CULPRIT_AMOUNT].number > all[CULPRIT_AMOUNT].number / 2))
    return false;
  add_words(&doubt->evidence,
            "The host pauses for %T a step, but in no place regularly, as on a busy machine; the largest "
            "part is in %W.",
            per_step(evidence, all[CULPRIT_AMOUNT]), stall);
  return true;
}

bool find_doubt(const Evidence *evidence, Finding *doubt) {
  enum { NOTABLE_IDLE_PCT = 15 };
  static Doubt *const DOUBTS[] = {
      lacks_the_host,           is_a_capture,     is_a_sample,   has_too_little_work,
      has_threads_side_by_side, follows_the_work, may_be_set_up, lacks_the_backward_thread,
      is_a_busy_machine};
  size_t i = 0;
  while (i < COUNT_OF(DOUBTS) && !DOUBTS[i](evidence, doubt))
    i++;
  if (doubt->advice.count > 0 && doubt->title.count == 0 && idle_percent(evidence) >= NOTABLE_IDLE_PCT)
    add_words(&doubt->title, "The trace does not show why the %S is idle for %P of the time",
              evidence->platform.device, idle_percent(evidence));
  return i < COUNT_OF(DOUBTS);
}
