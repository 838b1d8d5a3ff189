// Findings about the host.
#include "analyzers/classify/spoken_names.h"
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
          : SUITED(evidence, .any = "Prepare the next batch in the background, while the step runs.",
                   .pytorch =
                       "Prepare the next batch in the background, as a DataLoader with num_workers does.",
                   .tensorflow = "End the input pipeline with prefetch(tf.data.AUTOTUNE), and give its map() "
                                 "num_parallel_calls."));
  return true;
}

bool find_compilation(const Evidence *evidence, Finding *finding) {
  bool repeats = recurs(evidence, culprit_totals(evidence, finding->fix));
  add_words(&finding->title,
            repeats ? "The model is recompiled from step to step" : "Compilation is part of the recording");
  const Cell *compiler = culprit_at(evidence, finding->fix, 0);
  add_words(&finding->evidence, "The compiler runs for %T %S, under %W",
            time_of_culprits(evidence, finding->fix), each_step(evidence), compiler);
  if (evidence->step_count > 1)
    add_words(&finding->evidence, ", in %I of %I steps", steps_with_culprits(evidence, finding->fix),
              evidence->step_count);
  add_words(&finding->evidence, ".");
  if (repeats)
    add_words(&finding->advice, "%S; a changing shape, number or string is the usual cause.",
              SUITED(evidence, .any = "Find out which input differs from step to step",
                     .pytorch = "Run with TORCH_LOGS=recompiles to see which guard fails",
                     .jax = "Run with JAX_EXPLAIN_CACHE_MISSES=1 to see which argument differs"));
  else
    add_words(&finding->advice,
              "Run a few steps, with every shape that will occur, before the profiler starts.");
  return true;
}

bool find_first_launches(const Evidence *evidence, Finding *finding) {
  int64_t calls = culprit_totals(evidence, finding->fix)[CULPRIT_CALLS].number;
  add_words(&finding->title, "The warm-up is missing");
  add_words(&finding->evidence, "%I %S to load code or set up the %S for a first use", calls,
            calls == 1 ? "call takes over 1 ms" : "calls take over 1 ms each", evidence->platform.device);
  list_culprits_after(&finding->evidence, evidence, finding->fix, "under");
  add_words(&finding->evidence, ". That is a one-time cost.");
  add_words(&finding->advice, "Run a few steps before the profiler starts%S.",
            SUITED(evidence, .any = "",
                   .pytorch = ", as torch.profiler.schedule(wait=1, warmup=2, active=3) does"));
  return true;
}

bool find_allocator_calls(const Evidence *evidence, Finding *finding) {
  add_words(&finding->title, "The driver allocates and frees memory during the work");
  add_words(&finding->evidence, "%S take %T %S",
            evidence->platform.runtime == RUNTIME_CUDA ? "Calls such as cudaMalloc and cudaFree"
                                                       : "Its calls for that",
            time_of_culprits(evidence, finding->fix), each_step(evidence));
  list_culprits_after(&finding->evidence, evidence, finding->fix, "under");
  add_words(&finding->evidence, ".");
  add_words(&finding->advice,
            recurs(evidence, culprit_totals(evidence, finding->fix))
                ? SUITED(evidence, .any = "Allocate those buffers once, and reuse them in every step.",
                         .pytorch = "Unless the loop calls torch.cuda.empty_cache(), set "
                                    "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.")
                : "A caching allocator does this until it has grown: run a few steps before "
                  "the profiler starts.");
  return true;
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

static void advise_on_stall(const Evidence *evidence, const Cell *stall, Buffer *out) {
  const Diagnosis *diagnosis = evidence->diagnosis;
  const char *name = stall[CULPRIT_NAME].text,
             *place = frame_is_users(name) ? name : stall[CULPRIT_PLACE].text;
  bool is_op = starts_with(name, "aten::"),
       launches_work = is_op && figure_of_name(diagnosis, name, FIGURE_SELF_DEVICE) > 0;
  double whole = (double)figure_of_name(diagnosis, name, FIGURE_CPU_TOTAL);
  if (launches_work && !recurs(evidence, stall))
    add_words(
        out, "That op may only be setting up for its first use: run a few steps before the profiler starts.");
  else if (launches_work && contains_any(name, "cudnn|miopen|conv|attention"))
    add_words(out, "Its library plans or tunes for each new shape: pad the inputs to a few fixed shapes.");
  else if (is_op)
    add_words(out, "That op works on the CPU: create its tensors on the %S, or run it ahead of time.",
              evidence->platform.device);
  else if (place && frame_is_users(place))
    add_words(out, "Take the slow part of %N out of the loop, or move it to a background thread.", place);
  else if (!diagnosis_has_steps(diagnosis))
    add_words(out, "If that is set-up and not the work, mark the steps or record only them.");
  else if (whole > 0 && per_step(evidence, stall[CULPRIT_AMOUNT]) > 0.9 * whole)
    add_words(out, "Take %N out of the loop, or move it to a background thread or process.", name);
  else if (diagnosis->parts[PART_FUNCTION_STACKS].row_count > 0 || strstr(name, ".py("))
    add_words(out, "Run tracecsv stacks --by stack --metric wall to see what calls it.");
  else
    add_words(out, "%S to see which function that is.",
              SUITED(evidence, .any = "Record Python's stacks, or put named ranges around that code,",
                     .pytorch = "Record with Python stacks (with_stack=True)",
                     .tensorflow = "Record with ProfilerOptions(python_tracer_level=1)"));
}

bool find_host_stalls(const Evidence *evidence, Finding *finding) {
  if (are_the_stragglers(evidence, finding))
    return false;
  if (summary_has_device(evidence->summary))
    add_words(&finding->title, "The %S waits for slow host code", evidence->platform.device);
  else
    add_words(&finding->title, "Code between the ops takes a large part of the time");
  add_words(&finding->evidence, "The host spends %T %S in stretches of over 1 ms in which it calls no op",
            time_of_culprits(evidence, finding->fix), each_step(evidence));
  list_culprits_after(&finding->evidence, evidence, finding->fix, "in");
  add_words(&finding->evidence, ".");
  if (evidence->step_count > 1)
    add_words(&finding->evidence, " They occur in %I of %I steps.",
              steps_with_culprits(evidence, finding->fix), evidence->step_count);
  advise_on_stall(evidence, culprit_at(evidence, finding->fix, 0), &finding->advice);
  return true;
}

static void add_causes_of_gaps(const Evidence *evidence, Buffer *out) {
  enum { MOST_LISTED = 3 };
  const Table *causes = &evidence->diagnosis->parts[PART_GAPS];
  const Cell *listed[MOST_LISTED];
  size_t count = 0;
  for (size_t i = 0; i < causes->row_count && count < MOST_LISTED; i++) {
    const Cell *cause = table_row(causes, i);
    if (cause[CAUSE_NAME].text[0] != '(' && cause[CAUSE_SHARE].number >= 100)
      listed[count++] = cause;
  }
  for (size_t i = 0; i < count; i++)
    add_words(out, "%S%N (%P%S)%S",
              i == 0 ? " Meanwhile the host is most often in " : list_separator(i, count),
              listed[i][CAUSE_NAME].text, (double)listed[i][CAUSE_SHARE].number / 100,
              i == 0 ? " of the idle time" : "", i + 1 == count ? "." : "");
}

static const char *advice_on_launches(const Evidence *evidence, double launches) {
  enum { KERNELS_OF_A_GRAPH = 4 }; // at least so many for each launch
  const Platform *platform = &evidence->platform;
  bool has_graphs = calls_of_rows(evidence->diagnosis, KIND_RUNTIME, "GraphLaunch") > 0;
  if (has_graphs && device_work_count(evidence) > KERNELS_OF_A_GRAPH * launches)
    return "Graphs are in use already, so prepare the next one's inputs while the last one runs.";
  if (platform->is_server)
    return "These launches are in none of the server's graphs: turn its eager mode off, and have it capture "
           "graphs for this many tokens.";
  if (has_graphs)
    return "Graphs are in use for a part of the work: bring the remaining launches into them.";
  return SUITED(
      evidence,
      .any = platform->runtime == RUNTIME_CUDA ? "Capture the launches in a CUDA graph, and replay that."
             : platform->runtime == RUNTIME_HIP
                 ? "Capture the launches in a HIP graph, and replay that."
                 : "Give the device more work for each launch, with a larger batch or a compiled model.",
      .pytorch = "Replay the launches as a CUDA graph: torch.compile(mode=\"reduce-overhead\") does that.",
      .jax = "Put the whole step under one jax.jit, or several steps in a jax.lax.scan.",
      .tensorflow = "Compile the step with tf.function(jit_compile=True).");
}

bool find_idle_gpu(const Evidence *evidence, Finding *finding) {
  const Diagnosis *diagnosis = evidence->diagnosis;
  double launches = (double)diagnosis_step_mean(diagnosis, STEP_LAUNCHES);
  add_words(&finding->title, "The %S sits idle, waiting for the host", evidence->platform.device);
  add_words(&finding->evidence, "It is idle for %P of the time", idle_percent(evidence));
  if (launches > 1)
    add_words(&finding->evidence, ", while the host makes %C launches %S", launches, each_step(evidence));
  add_words(&finding->evidence, ".");
  add_causes_of_gaps(evidence, &finding->evidence);
  add_words(&finding->evidence, " The gain is that of a host with no overhead%S.",
            evidence->forecast->joins_ranks ? " on any rank, which also shortens the waits in collectives"
                                            : "");
  if (diagnosis_has_steps(diagnosis) && evidence->step_count == (int64_t)evidence->summary->traces.count)
    add_words(&finding->evidence, " It rests on one step, which the profiler's own start may have slowed.");
  add_words(&finding->advice, advice_on_launches(evidence, launches));
  return true;
}

static const char *advice_on_sync(const Evidence *evidence, const char *name) {
  if (contains_any(name, "Synchronize"))
    return SUITED(
        evidence, .any = "Wait only where the host needs a result, and launch the next work before that.",
        .pytorch = "Remove the explicit synchronize() call; to time the GPU, use torch.cuda.Event.");
  if (contains_any(name, "aten::to|copy|Memcpy"))
    return SUITED(evidence, .any = "Copy asynchronously, or keep the data on the device.",
                  .pytorch = "Copy with non_blocking=True and pinned memory, or keep the tensor on the GPU.");
  if (contains_any(name, "nonzero|index|masked_select|unique"))
    return SUITED(evidence, .any = "The result's size depends on the data: use a mask and a fixed shape.",
                  .pytorch = "The result's size depends on the data: use torch.where and a fixed shape.");
  return SUITED(evidence, .any = "Keep the value on the device, and read it only every few steps.",
                .pytorch = "Keep the value on the GPU, and read it only every few steps.");
}

bool find_syncs(const Evidence *evidence, Finding *finding) {
  bool is_in_all = diagnosis_has_steps(evidence->diagnosis) && evidence->step_count > 1 &&
                   steps_with_culprits(evidence, finding->fix) == evidence->step_count;
  double calls = calls_of_culprits(evidence, finding->fix);
  const char *device = evidence->platform.device;
  add_words(&finding->title, "%S stops to wait for the %S", is_in_all ? "Every step" : "The host", device);
  add_words(&finding->evidence, "The host is blocked in %C sync%S %S", calls, calls == 1 ? "" : "s",
            each_step(evidence));
  list_culprits_after(&finding->evidence, evidence, finding->fix, "in");
  add_words(&finding->evidence, ". So it cannot run ahead, and the %S runs dry afterwards.", device);
  add_words(&finding->advice,
            advice_on_sync(evidence, culprit_at(evidence, finding->fix, 0)[CULPRIT_NAME].text));
  return true;
}

bool find_pageable_copies(const Evidence *evidence, Finding *finding) {
  add_words(&finding->title, "A copy to or from pageable memory blocks the host");
  add_words(&finding->evidence, "The host is blocked in such copies for %T %S",
            time_of_culprits(evidence, finding->fix), each_step(evidence));
  list_culprits_after(&finding->evidence, evidence, finding->fix, "in");
  add_words(&finding->evidence, ".");
  add_words(&finding->advice,
            SUITED(evidence, .any = "Use pinned memory for the host's side, and copy asynchronously.",
                   .pytorch = "Use pinned memory (pin_memory=True), and copy with non_blocking=True."));
  return true;
}
