// Findings about the host.
#include "analyzers/findings/rules.h"
#include "analyzers/timeline/frame_names.h"

static double time_of_culprits(const Evidence *evidence, Fix fix) {
  return per_step(evidence, culprit_totals(evidence, fix)[CULPRIT_AMOUNT]);
}

static double calls_of_culprits(const Evidence *evidence, Fix fix) {
  return per_step(evidence, culprit_totals(evidence, fix)[CULPRIT_CALLS]);
}

static int64_t steps_with_culprits(const Evidence *evidence, Fix fix) {
  return culprit_totals(evidence, fix)[CULPRIT_STEPS].number;
}

bool find_slow_loader(const Evidence *evidence, Finding *finding) {
  const Cell *loader = culprit_at(evidence, finding->fix, 0);
  const char *name = loader[CULPRIT_NAME].text;
  add_words(&finding->title, "The data loader holds up the work");
  add_words(&finding->evidence, "The host spends %T %S in %W, and the model waits for it.",
            per_step(evidence, loader[CULPRIT_AMOUNT]), each_step(evidence), loader);
  add_words(
      &finding->advice,
      strstr(name, "_SingleProcess")
          ? "Give the DataLoader workers (num_workers), so that it loads the next batch during the step."
      : strstr(name, "_MultiProcess")
          ? "The DataLoader's workers do not keep up: raise num_workers, or cache what they decode."
          : "Prepare the next batch in the background, as a DataLoader with num_workers does.");
  return true;
}

bool find_compilation(const Evidence *evidence, Finding *finding) {
  int64_t steps = steps_with_culprits(evidence, finding->fix);
  bool repeats = steps > (int64_t)evidence->summary->traces.count;
  add_words(&finding->title,
            repeats ? "The model is recompiled from step to step" : "Compilation is part of the recording");
  add_words(&finding->evidence, "The compiler runs for %T %S, under %W",
            time_of_culprits(evidence, finding->fix), each_step(evidence),
            culprit_at(evidence, finding->fix, 0));
  if (evidence->step_count > 1)
    add_words(&finding->evidence, ", in %I of %I steps", steps, evidence->step_count);
  add_words(&finding->evidence, ".");
  add_words(
      &finding->advice,
      repeats ? "Run with TORCH_LOGS=recompiles to see which guard fails; a changing shape, number or string "
                "is the usual cause."
              : "Run a few steps, with every shape that will occur, before the profiler starts.");
  return true;
}

bool find_first_launches(const Evidence *evidence, Finding *finding) {
  int64_t calls = culprit_totals(evidence, finding->fix)[CULPRIT_CALLS].number;
  add_words(&finding->title, "The warm-up is missing");
  add_words(
      &finding->evidence,
      calls == 1
          ? "%I call takes over 1 ms to load code or set up the GPU for a first use, under "
          : "%I calls take over 1 ms each to load code or set up the GPU for a first use, most of all under ",
      calls);
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence, ". That is a one-time cost.");
  add_words(&finding->advice,
            "Run a few steps before the profiler starts, as torch.profiler.schedule(wait=1, "
            "warmup=2, active=3) does.");
  return true;
}

bool find_allocator_calls(const Evidence *evidence, Finding *finding) {
  add_words(&finding->title, "The driver allocates and frees memory during the work");
  add_words(&finding->evidence, "Calls such as cudaMalloc and cudaFree take %T %S, most of all under ",
            time_of_culprits(evidence, finding->fix), each_step(evidence));
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence, ".");
  add_words(&finding->advice,
            steps_with_culprits(evidence, finding->fix) > (int64_t)evidence->summary->traces.count
                ? "Unless the loop calls torch.cuda.empty_cache(), set "
                  "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
                : "The caching allocator does this until it has grown: run a few steps before "
                  "the profiler starts.");
  return true;
}

static bool has_stacks(const Evidence *evidence) {
  return evidence->diagnosis->parts[PART_FUNCTION_STACKS].row_count > 0;
}

// Whether the stalls are what makes a rank late, which the finding about that rank says better.
static bool are_the_stragglers(const Evidence *evidence, const Finding *finding) {
  const Table *records = &evidence->summary->records[RECORDS_OF_CULPRITS];
  int64_t own = 0;
  for (size_t i = 0; i < records->row_count; i++) {
    const Cell *record = table_row(records, i);
    if (record[CULPRIT_FIX].number == finding->fix && !record[CULPRIT_NAME].text &&
        summary_trace_of(evidence->summary, RECORDS_OF_CULPRITS, record)->rank ==
            evidence->forecast->straggler)
      add_to(&own, record[CULPRIT_AMOUNT].number);
  }
  return own > culprit_totals(evidence, finding->fix)[CULPRIT_AMOUNT].number / 2 &&
         forecast_gain(evidence->forecast, FIX_STRAGGLER) > finding->gain / 2;
}

bool find_host_stalls(const Evidence *evidence, Finding *finding) {
  if (are_the_stragglers(evidence, finding))
    return false;
  const Cell *worst = culprit_at(evidence, finding->fix, 0);
  add_words(&finding->title, summary_has_device(evidence->summary)
                                 ? "The GPU waits for slow host code"
                                 : "Code between the ops takes a large part of the time");
  add_words(&finding->evidence, "In stretches of over 1 ms in which it calls no op, the host spends %T %S: ",
            time_of_culprits(evidence, finding->fix), each_step(evidence));
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence, ".");
  if (evidence->step_count > 1)
    add_words(&finding->evidence, " They occur in %I of %I steps.",
              steps_with_culprits(evidence, finding->fix), evidence->step_count);
  const char *name = worst[CULPRIT_NAME].text,
             *place = frame_is_users(name) ? name : worst[CULPRIT_PLACE].text;
  if (starts_with(name, "aten::"))
    add_words(&finding->advice,
              "That op works on the CPU: create its tensors on the GPU, or run it ahead of time.");
  else if (place && frame_is_users(place))
    add_words(&finding->advice,
              "Take the slow part of %N out of the loop, or move it to a background thread.", place);
  else if (!diagnosis_has_steps(evidence->diagnosis))
    add_words(&finding->advice, "If that is set-up and not the work, mark the steps or record only them.");
  else if (has_stacks(evidence) || strstr(name, ".py("))
    add_words(&finding->advice, "Run tracecsv stacks --by stack --metric wall to see what calls it.");
  else
    add_words(&finding->advice, "Record with Python stacks (with_stack=True) to see which function that is.");
  return true;
}

static void add_causes_of_gaps(const Evidence *evidence, Buffer *out) {
  enum { MOST_LISTED = 3 };
  const Table *causes = &evidence->diagnosis->parts[PART_GAPS];
  size_t listed = 0;
  for (size_t i = 0; i < causes->row_count && listed < MOST_LISTED; i++) {
    const Cell *cause = table_row(causes, i);
    if (cause[CAUSE_NAME].text[0] != '(' && cause[CAUSE_SHARE].number >= 100)
      add_words(out, "%S%N (%P)", listed++ == 0 ? " Most of the idle time passes in " : ", ",
                cause[CAUSE_NAME].text, (double)cause[CAUSE_SHARE].number / 100);
  }
  add_words(out, listed > 0 ? "." : "");
}

bool find_idle_gpu(const Evidence *evidence, Finding *finding) {
  enum { KERNELS_OF_A_GRAPH = 4 }; // at least so many for each launch
  const Diagnosis *diagnosis = evidence->diagnosis;
  double launches = (double)diagnosis_step_mean(diagnosis, STEP_LAUNCHES),
         kernels = (double)or_zero(table_sum(&diagnosis->parts[PART_KERNELS], KERNELS_CALLS)) / COUNT_UNIT;
  bool uses_graphs = launches > 0 && kernels > KERNELS_OF_A_GRAPH * launches;
  add_words(&finding->title, "The GPU sits idle, waiting for the host");
  add_words(&finding->evidence, "It is idle for %P of the time",
            percent(diagnosis_step_mean(diagnosis, STEP_IDLE), evidence->forecast->before));
  if (launches > 1)
    add_words(&finding->evidence, ", while the host makes %C launches %S", launches, each_step(evidence));
  add_words(&finding->evidence, ".");
  add_causes_of_gaps(evidence, &finding->evidence);
  add_words(&finding->advice,
            uses_graphs
                ? "Graphs are in use already, so prepare the next one's inputs while the last one runs."
                : "Replay the launches as a CUDA graph: torch.compile(mode=\"reduce-overhead\") does that.");
  return true;
}

bool find_syncs(const Evidence *evidence, Finding *finding) {
  bool is_in_all =
      evidence->step_count > 1 && steps_with_culprits(evidence, finding->fix) == evidence->step_count;
  double calls = calls_of_culprits(evidence, finding->fix);
  add_words(&finding->title,
            is_in_all ? "Every step stops to wait for the GPU" : "The host stops to wait for the GPU");
  add_words(&finding->evidence, "It is blocked in %C sync%S %S, most of all in ", calls,
            calls == 1 ? "" : "s", each_step(evidence));
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence, ". So it cannot run ahead, and the GPU runs dry afterwards.");
  const char *name = culprit_at(evidence, finding->fix, 0)[CULPRIT_NAME].text;
  add_words(&finding->advice,
            contains_any(name, "Synchronize")
                ? "Remove the explicit synchronize() call; to time the GPU, use torch.cuda.Event."
            : contains_any(name, "aten::to|copy|Memcpy")
                ? "Copy with non_blocking=True and pinned memory, or keep the tensor on the GPU."
            : contains_any(name, "nonzero|index|masked_select|unique")
                ? "The result's size depends on the data: use torch.where and a fixed shape."
                : "Keep the value on the GPU, and read it only every few steps.");
  return true;
}

bool find_pageable_copies(const Evidence *evidence, Finding *finding) {
  add_words(&finding->title, "A copy to or from pageable memory blocks the host");
  add_words(&finding->evidence, "The host is blocked in such copies for %T %S, most of all in ",
            time_of_culprits(evidence, finding->fix), each_step(evidence));
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence, ".");
  add_words(&finding->advice, "Use pinned memory (pin_memory=True), and copy with non_blocking=True.");
  return true;
}
