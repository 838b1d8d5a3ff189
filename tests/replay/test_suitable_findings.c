// Advice suits the framework and the device, and a trace that cannot bear a finding out gets none.
#include "tests/support/job.h"

static const char *report(void) {
  end_trace("t.json");
  return OUTPUT("tracecsv report t.json --format table");
}

static void expect_no_word_of(const char *words) {
  expect_text(OUTPUT("tracecsv report t.json --format table | grep -E '%s' || true", words), "");
}

static void add_step(int number, double start, double duration) {
  add_span("user_annotation", text_of("ProfilerStep#%d", number), 1, start, duration, "");
}

static void add_launch(const char *call, const char *kernel, double launch, double start, double duration) {
  static int correlation = 1000;
  const char *id = text_of("\"correlation\": %d", ++correlation);
  add_span("cuda_runtime", call, 1, launch, 2, id);
  if (kernel)
    add_span("kernel", kernel, 7, start, duration, id);
}

// One op every 100 us, each with a kernel of 20 us.
static void add_slow_launches(const char *op, const char *call, int count) {
  for (int i = 0; i < count; i++) {
    add_span("cpu_op", op, 1, 100.0 * i, 90, "");
    add_launch(call, "sgemm", 100.0 * i + 5, 100.0 * i + 10, 20);
  }
}

static const char *report_slow_launches(const char *op, const char *call) {
  begin_trace("");
  add_step(1, 0, 2000);
  add_slow_launches(op, call, 20);
  const char *text = report();
  expect_holds(text, "sits idle, waiting for the host: gain");
  expect_holds(text, text_of("most often in %s", op));
  return text;
}

Test(advice, suits_the_framework) {
  expect_holds(report_slow_launches("aten::mm", "cudaLaunchKernel"), "torch.compile(mode=");
  expect_holds(report_slow_launches("PjitFunction(f)", "cudaLaunchKernel"), "under one jax.jit");
  expect_no_word_of("torch|record_shapes|CUDA graph");
  expect_holds(report_slow_launches("EagerExecute", "cudaLaunchKernel"), "tf.function(jit_compile=True)");
  expect_no_word_of("torch|record_shapes|CUDA graph");
  expect_holds(OUTPUT("tracecsv report t.json --format table"), "record with python_tracer_level=1");
  expect_holds(report_slow_launches("vllm::moe_forward", "cudaLaunchKernel"), "none of the server's graphs");
}

Test(advice, suits_the_device) {
  expect_holds(report_slow_launches("aten::mm", "urEnqueueKernelLaunch"), "more work for each launch");
  expect_no_word_of("torch|CUDA|the GPU|The GPU");
  begin_trace("");
  add_slow_launches("solve", "hipLaunchKernel", 20);
  expect_holds(report(), "in a HIP graph");
}

Test(advice, knows_of_graphs_in_use) {
  for (int kernels = 1; kernels <= 200; kernels += 199) {
    begin_trace("");
    add_step(1, 0, 2500);
    add_slow_launches("aten::mm", "cudaLaunchKernel", 20);
    add_span("cuda_runtime", "cudaGraphLaunch", 1, 2000, 5, "\"correlation\": 9");
    for (int i = 0; i < kernels; i++)
      add_span("kernel", "sgemm", 7, 2010 + i, 1, "\"correlation\": 9");
    expect_holds(report(),
                 kernels == 1 ? "bring the remaining launches into them" : "Graphs are in use already");
  }
}

Test(advice, an_op_that_launches_work_does_not_work_on_the_cpu) {
  begin_trace("");
  for (int step = 0; step < 2; step++) {
    add_step(step + 1, 5000.0 * step, 5000);
    add_span("cpu_op", "aten::cudnn_convolution", 1, 5000.0 * step, 4990, "");
    add_kernel("conv", 5000.0 * step + 4900, 7, 5000.0 * step + 4910, 50, "");
  }
  expect_holds(report(), "pad the inputs to a few fixed shapes");
  expect_holds(OUTPUT("tracecsv report t.json --steps 1 --format table"), "setting up for its first use");
}

Test(advice, a_single_wait_in_the_queue_may_be_for_earlier_work) {
  begin_trace("");
  add_step(1, 0, 20);
  add_launch("hipLaunchKernel", "k", 0, 10, 100);
  add_launch("hipLaunchKernel", "k", 5, 9000, 100);
  const char *text = report();
  expect_holds(text, "a single wait, which may be for work from before the recording");
  expect_holds(text, "(rocm-smi)");
}

Test(advice, on_collectives_suits_fsdp) {
  OUTPUT("mkdir job");
  for (int rank = 0; rank < 2; rank++) {
    begin_rank(rank, 2);
    add_step(1, 0, 1000);
    add_span("user_annotation", "FSDP::pre_forward", 1, 0, 50, "");
    add_kernel("ncclDevKernel_AllGather_RING_LL", 5, 7, 10, 600, "");
    add_kernel("sgemm", 10, 7, 612, 1000, "");
    end_trace(text_of("job/%d.json", rank));
  }
  expect_holds(OUTPUT("tracecsv report job --format table"), "Have FSDP gather less often");
}

// Steps of four ops, with 4 ms before one of them: `places` has its position for each step, or '-'.
static const char *report_pauses(const char *places) {
  static const char *const OPS[] = {"aten::embedding", "aten::mm", "aten::relu", "aten::sum"};
  begin_trace("");
  double time = 0;
  for (int step = 0; places[step]; step++) {
    double start = time;
    for (int op = 0; op < 4; op++, time += 1000) {
      time += places[step] == '0' + op ? 4000 : 0;
      add_span("cpu_op", OPS[op], 1, time, 1000, "");
    }
    add_step(step + 1, start, time - start);
  }
  return report();
}

Test(doubts, a_stall_in_no_span_is_named_by_what_follows) {
  expect_holds(report_pauses("111111"), "in the code before aten::mm (4.00 ms)");
  expect_holds(report_pauses("-2--2-"), "in the code before aten::relu (1.33 ms)");
}

Test(doubts, pauses_in_changing_places_are_the_machines) {
  const char *text = report_pauses("1-3-20");
  expect_holds(text, "None of the common problems");
  expect_holds(text, "slow_host_code was not judged: the host pauses for 2.67 ms a step");
}

static void expect_unclear(const char *words) {
  const char *text = report();
  expect_holds(text, ": gain unknown\n");
  expect_holds(text, words);
  const char *json =
      OUTPUT("tracecsv report t.json --format json | grep -E '\"(id|gain_us|gain_pct)\"' | tr -d ' \\n'");
  expect_text(json, "\"id\":\"unclear_trace\",\"gain_us\":null,\"gain_pct\":null,");
}

Test(doubts, a_few_kernels_are_too_few) {
  begin_trace("");
  add_step(1, 0, 300);
  add_slow_launches("aten::mm", "cudaLaunchKernel", 3);
  expect_unclear("It runs only 3 kernels and copies");
}

Test(doubts, lost_kernels) {
  for (int kept = 0; kept <= 10; kept += 10) {
    begin_trace("");
    for (int i = 0; i < 30; i++)
      add_launch("cudaLaunchKernel", i < kept ? "k" : NULL, 100.0 * i, 100.0 * i + 5, 5);
    expect_unclear(kept ? "20 of its 30 launches have no kernel" : "without hardware counters");
  }
}

Test(doubts, a_trace_without_the_host) {
  begin_trace("");
  for (int i = 0; i < 20; i++)
    add_span("kernel", "k", 7, 100.0 * i, 5, "");
  expect_unclear("nothing of the host");
}

Test(doubts, a_capture_runs_nothing) {
  begin_trace("");
  add_launch("cudaLaunchKernel", "k", 0, 5, 5);
  add_span("cuda_runtime", "cudaStreamBeginCapture", 1, 10, 2, "");
  for (int i = 1; i <= 30; i++)
    add_launch("cudaLaunchKernel", NULL, 100.0 * i, 0, 0);
  add_span("cuda_runtime", "cudaStreamEndCapture", 1, 3100, 2, "");
  expect_unclear("give this trace as --capture");
}

// Every tenth kernel starts 400 us late, as if behind others.
static void add_thinned_step(void) {
  begin_trace("");
  add_step(1, 0, 12000);
  for (int i = 0; i < 120; i++) {
    add_span("cpu_op", "aten::mm", 1, 100.0 * i, 90, "");
    int late = i % 10 < 4 ? 400 - 94 * (i % 10) : 0;
    add_launch("cudaLaunchKernel", "sgemm", 100.0 * i + 5, 100.0 * i + 10 + late, 5);
  }
}

Test(doubts, a_sample_of_the_events) {
  add_thinned_step();
  expect_unclear("none of 120 ops a step allocates or makes a view");
  add_thinned_step();
  add_span("cpu_op", "aten::empty", 1, 1, 1, "");
  expect_holds(report(), "1. The GPU sits idle");
}

Test(doubts, time_in_no_span_and_no_step_may_be_set_up) {
  begin_trace("");
  add_slow_launches("EagerExecute", "cudaLaunchKernel", 20);
  add_span("cpu_op", "SaveV2", 1, 90000, 10, "");
  expect_unclear("the largest part is the code before SaveV2");
  expect_holds(OUTPUT("tracecsv report t.json --format table"), "tf.profiler.experimental.Trace");
}

Test(doubts, threads_side_by_side) {
  begin_trace("");
  add_slow_launches("PjitFunction(f)", "cudaLaunchKernel", 20);
  for (int thread = 2; thread < 6; thread++)
    add_span("cpu_op", "Await", thread, 2000, 50000, "");
  expect_unclear("long stretches are in Await");
  expect_holds(OUTPUT("tracecsv report t.json --format table"), "jax.profiler.StepTraceAnnotation");
}

Test(doubts, what_follows_the_last_op_is_not_the_work) {
  begin_trace("");
  add_span("user_annotation", "main", 1, 0, 9000, "");
  add_span("cpu_op", "aten::mm", 1, 10, 900, "");
  const char *text = report();
  expect_holds(text, "None of the common problems");
  expect_holds(text, "main after the last op (8.09 ms), may be the end of the program");
}

Test(doubts, a_backward_pass_without_its_thread) {
  begin_trace("");
  add_step(1, 0, 6000);
  add_span("cpu_op", "aten::mm", 1, 0, 900, "");
  add_span("user_annotation", "backward", 1, 1000, 4500, "");
  add_span("cpu_op", "aten::add_", 1, 5500, 400, "");
  expect_unclear("no backward op is recorded");
}

Test(doubts, work_on_an_unread_device_is_said_to_be_unchecked) {
  begin_trace("\"schemaVersion\": 1,");
  add_span("cpu_op", "aten::mm", 1, 0, 900, "");
  add_span("npu", "AscendCL@aclopCompileAndExecute", 2, 0, 900, "");
  expect_holds(report(), "only the host was checked");
  expect_no_word_of("torch");
}
