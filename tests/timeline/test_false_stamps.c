// Durations that cannot be right, and events that were written twice.
#include "tests/support/grid.h"
#include "tests/support/job.h"

static void expect_fault(const char *message) {
  expect_code(run("tracecsv t.json"), 0, message);
  REFUSES(message, "tracecsv gate t.json t.json");
}

static void write_kernels(double first_duration, double other_durations) {
  begin_trace("");
  for (int i = 0; i < 5; i++)
    add_kernel("gemm", 1e7 + 100 * i, 7, 1e7 + 100 * i + 20, i == 0 ? first_duration : other_durations, "");
  end_trace("t.json");
}

Test(false_stamps, an_endless_kernel_stops_the_gate) {
  write_kernels(4e9, 10);
  expect_fault("kernel's duration cannot be right");
}

Test(false_stamps, kernels_that_all_take_no_time_stop_the_gate) {
  write_kernels(0, 0);
  expect_fault("gave the kernels no duration");
  write_kernels(0, 1);
  expect_text(run("tracecsv t.json").err, "");
}

static void write_long_op(double step_duration, double duration) {
  begin_trace("");
  if (step_duration > 0)
    add_span("user_annotation", "ProfilerStep#1", 1, 1000, step_duration, "");
  add_span("cpu_op", "aten::mm", 1, 1100, duration, "");
  add_span("cpu_op", "aten::resolve_conj", 1, 1200, 10, "");
  end_trace("t.json");
}

Test(false_stamps, an_endless_op_stops_the_gate_but_a_long_one_does_not) {
  write_long_op(1000, 6e7);
  expect_fault("op's duration cannot be right");
  write_long_op(0, 1.7e15);
  expect_fault("op's duration cannot be right");
  for (int has_step = 0; has_step <= 1; has_step++) {
    write_long_op(has_step * 7e7, 6e7);
    expect_text(run("tracecsv t.json").err, "");
  }
}

Test(false_stamps, work_that_is_written_twice_counts_once) {
  begin_trace("");
  add_span("cuda_runtime", "cudaGraphLaunch", 1, 10, 5, "\"correlation\": 1");
  const int streams[] = {7, 8, 7};
  for (size_t i = 0; i < COUNT_OF(streams); i++)
    add_span("kernel", "gemm", streams[i], 20, 100, "\"correlation\": 1");
  end_trace("t.json");
  expect_text(cell_of(expect_code(run("tracecsv t.json"), 0, "twice, which counts once; 1 event"), "gemm",
                      "device_total_us"),
              "200.000");
}
