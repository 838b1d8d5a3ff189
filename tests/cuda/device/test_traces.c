// Each workload's trace, as tracecsv reads it, plain and replayed as a CUDA graph.
#include "tests/cuda/device/device.h"
#include "tests/support/grid.h"

#include <criterion/redirect.h>
#include <math.h>

typedef struct {
  const Workload *workload;
  const char *setting;  // or NULL
  const char *emulated; // sizes that the emulator can manage
} Run;

#define SMALL_LAYER "train.batch_size=2 net.seq_length=8 net.width=32 net.heads=2 net.hidden=64"

static const Run RUNS[] = {{&SIMPLENET, NULL, "train.batch_size=16"},
                           {&LENET, NULL, "train.batch_size=2"},
                           {&TRANSFORMER, "net.variant=before", SMALL_LAYER},
                           {&TRANSFORMER, "net.variant=after", SMALL_LAYER}};

// Returns the recorded steps' time by CUDA events, in nanoseconds.
static double record_trace(Job *job, unsigned warmup, unsigned steps) {
  Backend *backend = job->engine->backend;
  cudaEvent_t start, end;
  CUDA(cudaEventCreateWithFlags(&start, cudaEventDefault));
  CUDA(cudaEventCreateWithFlags(&end, cudaEventDefault));
  OUTPUT("rm -rf log");
  cr_assert(traceprof_start(&(TraceprofOptions){.warmup = warmup,
                                                .active = steps,
                                                .repeat = 1,
                                                .memory = true,
                                                .folder = "log",
                                                .device = backend->profiler}));
  for (unsigned step = 0; step < warmup + steps; step++) {
    if (step == warmup)
      CUDA(cudaEventRecord(start, gpu_of(backend)->stream));
    job_advance(job);
    if (step + 1 == warmup)
      backend->synchronize(backend);
    if (step + 1 == warmup + steps)
      CUDA(cudaEventRecord(end, gpu_of(backend)->stream));
    cr_assert(traceprof_step(), "%s", traceprof_error());
  }
  cr_assert(traceprof_stop());
  float milliseconds;
  CUDA(cudaEventElapsedTime(&milliseconds, start, end));
  CUDA(cudaEventDestroy(start));
  CUDA(cudaEventDestroy(end));
  return milliseconds * 1e6;
}

typedef void Check(Job *job);

static void check_run(const Run *run, bool replays, Check *check) {
  Engine *engine = gpu_engine();
  Settings settings = workload_settings(run->workload, true);
  if (is_emulated(engine))
    settings_add_defaults(&settings, run->emulated);
  Error error;
  Job job;
  cr_assert(!run->setting || settings_set(&settings, run->setting, &error), "%s", error.message);
  cr_assert(job_open(&job, run->workload, engine, &settings, NULL, &error), "%s", error.message);
  if (replays)
    job_compile(&job);
  check(&job);
  job_close(&job);
  settings_free(&settings);
  engine_free(engine);
}

static void check_all_runs(Check *check) {
  for (size_t i = 0; i < 2 * COUNT_OF(RUNS); i++)
    check_run(&RUNS[i / 2], i % 2, check);
}

static size_t count_events(const char *kind, bool has_parent) {
  Grid events = grid_of(OUTPUT("tracecsv events log"));
  size_t count = 0;
  for (size_t row = 0; row < events.rows; row++)
    count += contains_any(grid_cell(&events, row, "kind"), kind) &&
             (*grid_cell(&events, row, "parent_id") != '\0') == has_parent;
  return count;
}

// With no warm-up, the graph is captured while the trace is recorded. `baseline` refuses a launch that has no
// kernel.
static void check_joins(Job *job) {
  job->engine->backend->synchronize(job->engine->backend);
  record_trace(job, 0, 3);
  cr_expect_gt(count_events("kernel", true), 3, "%s", job->workload->name);
  cr_expect_eq(count_events("kernel|memcpy|memset", false), 0, "%s", job->workload->name);
  OUTPUT("tracecsv baseline log -o baseline.csv");
}

Test(traces, every_device_event_joins_a_launch) {
  check_all_runs(check_joins);
}

// The second cycle launches a graph that was made before CUPTI last started.
static void check_cycles(Job *job) {
  OUTPUT("rm -rf log");
  cr_assert(traceprof_start(&(TraceprofOptions){.wait = 1,
                                                .warmup = 1,
                                                .active = 1,
                                                .repeat = 2,
                                                .folder = "log",
                                                .device = job->engine->backend->profiler}));
  for (int step = 0; step < 6; step++) {
    job_advance(job);
    job->engine->backend->synchronize(job->engine->backend);
    cr_assert(traceprof_step(), "%s", traceprof_error());
  }
  cr_assert(traceprof_stop());
  cr_expect_eq(count_events("kernel|memcpy|memset", false), 0, "%s", job->workload->name);
  const char *kernels = "tracecsv \"$(ls log/* | sed -n %dp)\" --kind kernel --columns name,calls | sort";
  expect_holds(OUTPUT(kernels, 1), "_kernel");
  expect_text(OUTPUT(kernels, 2), OUTPUT(kernels, 1));
}

Test(traces, every_kernel_of_a_second_cycle_joins_its_launch) {
  check_all_runs(check_cycles);
}

static void check_capture(Job *job) {
  record_trace(job, 2, 1);
  const char *replayed = OUTPUT("tracecsv events log | grep -cE ',(kernel|memset),'");
  cr_assert(traceprof_start(
      &(TraceprofOptions){.shapes = true, .folder = "capture", .device = job->engine->backend->profiler}));
  replay_show_capture(job->replay);
  cr_assert(traceprof_stop(), "%s", traceprof_error());
  expect_text(OUTPUT("grep -E '\"name\": ?\"cu(da)?(Launch|Memset)' capture/*.json | grep -cE '\"External "
                     "id\": ?[1-9]'; rm -r capture"),
              replayed);
}

Test(traces, every_replayed_kernel_has_a_launch_under_an_op_in_the_capture) {
  for (size_t i = 0; i < COUNT_OF(RUNS); i++)
    check_run(&RUNS[i], true, check_capture);
}

// A library may take two kernels for a product, so only ours are counted.
static void check_kernel_count(Job *job) {
  record_trace(job, 2, 1);
  long count = strtol(OUTPUT("tracecsv events log | grep -c 'Job)'"), NULL, 10);
  cr_expect_leq(count, job->workload == &LENET ? 18 : 7, "%s has %ld", job->workload->name, count);
}

Test(traces, a_replayed_training_step_takes_few_kernels) {
  check_run(&RUNS[0], true, check_kernel_count);
  check_run(&RUNS[1], true, check_kernel_count);
}

static void check_attention(Job *job) {
  record_trace(job, 2, 1);
  const char *kernels = OUTPUT("tracecsv log --kind kernel");
  expect_holds(kernels, "layer_norm_kernel");
  cr_expect_null(strstr(kernels, "AttentionJob"), "the slow kernel ran:\n%s", kernels);
}

Test(traces, cudnn_runs_the_optimized_attention) {
  check_run(&RUNS[3], false, check_attention);
  check_run(&RUNS[3], true, check_attention);
}

static void check_syncs(Job *job) {
  record_trace(job, 2, 2);
  Grid steps = grid_of(OUTPUT("tracecsv steps log"));
  cr_expect_eq(steps.rows, 2);
  cr_expect_eq(grid_sum(&steps, "syncs"), 0, "%s", job->workload->name);
}

Test(traces, no_step_waits_for_the_device) {
  check_all_runs(check_syncs);
}

static void check_step_time(Job *job) {
  if (is_emulated(job->engine))
    cr_skip_test("the emulator's times mean nothing");
  double by_events = record_trace(job, 5, 200);
  Grid steps = grid_of(OUTPUT("tracecsv steps log"));
  double by_trace = (double)grid_sum(&steps, "wall_us");
  cr_expect(fabs(by_trace / by_events - 1) < 0.02, "%s: %.0f ns in the trace, and %.0f ns by CUDA events",
            job->workload->name, by_trace, by_events);
}

Test(traces, step_time_agrees_with_cuda_events) {
  check_all_runs(check_step_time);
}

static void check_host_side(Job *job) {
  if (!is_emulated(job->engine))
    cr_skip_test("only the emulator can be made to refuse");
  setenv("EMULATOR_DENIES_CUPTI", "1", 1);
  record_trace(job, 0, 2);
  cr_expect_gt(count_events("op", true), 0);
  cr_expect_eq(count_events("kernel|runtime", true), 0);
}

Test(traces, without_permission_the_host_side_is_recorded, .init = cr_redirect_stderr) {
  check_run(&RUNS[0], false, check_host_side);
  cr_expect_stderr_eq_str(
      "note: the trace will have the host's side only, and no kernels: CUPTI: an emulated "
      "error, in cuptiActivityEnable(KINDS[enabled_kinds])\n");
}
