// Runs a workload or a saved model under the profiler, or times it without.
#include "analyzers/tables/durations.h"
#include "bench/export.h"
#include "bench/runs.h"
#include "bench/saved_model.h"
#include "bench/setup.h"
#include "bench/timings.h"
#include "bench/trace_folder.h"
#include "cli/messages.h"
#include "workloads/engine/profiler/clock.h"

#include <unistd.h>

// With no `profile.active`, all steps after the wait and the warm-up are recorded but the last; with no wait
// or warm-up either, the whole run is one trace.
static bool plan_profile(const Job *job, TraceprofOptions *profile, Error *error) {
  const Settings *settings = job->settings;
  int64_t wait = setting_integer(settings, "profile.wait"),
          warmup = setting_integer(settings, "profile.warmup");
  int64_t active = setting_integer(settings, "profile.active");
  if (job->step_count <= wait + warmup)
    return fail(error, "%s=%jd leaves no step to record after profile.wait=%jd and profile.warmup=%jd",
                job->workload->steps_key, (intmax_t)job->step_count, (intmax_t)wait, (intmax_t)warmup);
  *profile = (TraceprofOptions){
      .wait = (unsigned)wait,
      .warmup = (unsigned)warmup,
      .active =
          (unsigned)(active || wait + warmup == 0 ? active : max_i64(job->step_count - wait - warmup - 1, 1)),
      .repeat = (unsigned)setting_integer(settings, "profile.repeat"),
      .shapes = setting_flag(settings, "profile.shapes"),
      .memory = setting_flag(settings, "profile.memory"),
      .stacks = setting_flag(settings, "profile.stacks"),
      .device = job->engine->backend->profiler};
  return true;
}

// A replayed step allocates nothing, so only this tells the trace how much memory it holds.
static void note_planned_memory(const Job *job) {
  const Allocator *allocator = &job->engine->allocator;
  if (job->replay)
    traceprof_allocation((TraceprofAllocation){.total_allocated = allocator->allocated,
                                               .total_reserved = allocator->reserved,
                                               .device = job->engine->backend->device});
}

// The kernels of a CUDA graph all come from one launch, so only a trace of its capture can tell their ops.
static bool profile_capture(const Job *job, TraceprofOptions profile) {
  Buffer folder = {0};
  profile.folder = buffer_set_path(&folder, profile.folder, CAPTURES_FOLDER);
  profile.wait = profile.warmup = profile.active = 0;
  profile.memory = false;
  bool is_started = traceprof_start(&profile);
  if (is_started)
    replay_show_capture(job->replay);
  bool is_written = traceprof_stop() && is_started;
  vec_free(&folder);
  return is_written;
}

static bool profile_job(Job *job, const BenchOptions *options, Error *error) {
  TraceprofOptions profile;
  if (!plan_profile(job, &profile, error))
    return false;
  profile.folder = options->folder;
  profile.gzip = options->gzips;
  if (profile.wait + profile.warmup == 0)
    job_rehearse(job);
  bool is_working = traceprof_start(&profile);
  while (is_working && job->step < job->step_count) {
    job_advance(job);
    note_planned_memory(job);
    // A skipped step's kernels must not still be running in a recorded one.
    if (!traceprof_records(TRACEPROF_SPANS))
      job->engine->backend->synchronize(job->engine->backend);
    is_working = traceprof_step();
  }
  if (is_working && job->workload->finish)
    job->workload->finish(job);
  return (traceprof_stop() && is_working &&
          (!replay_is_device_graph(job->replay) || profile_capture(job, profile))) ||
         fail(error, "%s", traceprof_error());
}

static void time_job(Job *job) {
  Backend *backend = job->engine->backend;
  int64_t *durations = NEW_ARRAY(int64_t, (size_t)job->step_count);
  job->log = NULL;
  for (int64_t step = 0; step < job->step_count; step++) {
    int64_t start = steady_nanoseconds();
    job_advance(job);
    backend->synchronize(backend);
    durations[step] = steady_nanoseconds() - start;
  }
  printf("median step: %.1f us\n", (double)spread_of(durations, (size_t)job->step_count).median / 1000);
  free(durations);
}

static bool run_here(const Setup *setup, const BenchOptions *options, Error *error) {
  Job job;
  bool succeeded =
      job_open(&job, setup->workload, setup->engine, &setup->settings, options->quiet ? NULL : stdout, error);
  if (succeeded && options->uses_jit)
    job_compile(&job);
  if (succeeded && options->skips_profile)
    time_job(&job);
  else if (succeeded)
    succeeded = profile_job(&job, options, error);
  succeeded = succeeded && export_model(&job, options, options->uses_jit, error);
  job_close(&job);
  return succeeded;
}

static void say_device(const Setup *setup) {
  const Backend *backend = setup->backend;
  const Settings *settings = &setup->settings;
  Dtype dtype = workload_dtype(settings, backend);
  printf("device: %s\n", backend->name);
  if (dtype != FLOAT32)
    printf("dtype: autocast to %s%s\n", dtype_name(dtype),
           dtype == backend->narrow_dtype || backend->narrows_all
               ? ""
               : ", which only rounds here: the arithmetic is fp32's, and no faster");
  else if (setting_is(settings, "net.variant", "after") && setting_is(settings, "net.dtype", "auto"))
    puts("dtype: fp32, since the processor has no bf16");
  if (*setting_text(settings, "data.path") && setting_is(settings, "data.mode", "fake"))
    say("note", "the data is fake; data.path counts only with data.mode=dataset");
}

static bool summarize(const BenchOptions *options, const Processes *processes, const Pool *earlier,
                      Error *error) {
  RunTraces traces = run_traces_find(options->folder, processes, earlier);
  bool succeeded = traces.steps.count > 0 ? timings_write(options, &traces, error)
                                          : fail(error, "%s: the run's traces are gone", options->folder);
  if (succeeded && !options->quiet && traces.has_neighbours)
    say("note", "the folder holds traces of other runs too, which tracecsv would add to these");
  run_traces_free(&traces);
  return succeeded;
}

static bool run_all(const Setup *setup, const BenchOptions *options, Error *error) {
  if (!options->quiet)
    say_device(setup);
  Pool earlier = traces_in(options->folder);
  Processes processes = {0};
  if (options->runs == 1)
    vec_push(&processes, getpid());
  bool succeeded =
      (options->runs == 1 ? run_here(setup, options, error)
                          : runs_perform(options, setup->backend, &processes, error)) &&
      (options->skips_profile || options->is_one_of_runs || summarize(options, &processes, &earlier, error));
  vec_free(&processes);
  pool_free(&earlier);
  return succeeded;
}

static bool run(const BenchOptions *options, const Workload *workload, Error *error) {
  Setup setup;
  bool succeeded =
      setup_open(&setup, options, workload, false, error) &&
      (!workload ||
       (settings_set_value(&setup.settings, "data.path", options->subject, error) &&
        (!options->shape || settings_set_value(&setup.settings, "data.shape", options->shape, error))));
  if (succeeded && options->prints_config)
    print_settings(&setup.settings);
  else if (succeeded)
    succeeded = runs_check(options, error) && timings_check(options, error) && export_check(options, error) &&
                run_all(&setup, options, error);
  setup_close(&setup);
  return succeeded;
}

bool run_workload(const BenchOptions *options, Error *error) {
  return run(options, NULL, error);
}

bool run_saved_model(const BenchOptions *options, Error *error) {
  return run(options, &SAVED_MODEL, error);
}
