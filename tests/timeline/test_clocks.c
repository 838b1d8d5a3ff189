// Clocks that are off, drift or jump.
#include "tests/support/grid.h"
#include "tests/support/job.h"
#include "tests/support/random_trace.h"

enum { STEPS = 8, KERNELS = 4 };

typedef struct {
  int devices;
  bool has_no_sync;
  double kernel; // its duration; launches come 100 us apart, so longer ones queue up
  double offset[2];
  double jump, drift; // of the last device: from the fifth step on, and for each step
} Loop;

// Each step launches four kernels on each device, and ends when they have.
static void write_loop(const char *file, Loop loop) {
  double spacing = loop.kernel > 100 ? loop.kernel : 100, length = 3 * spacing + loop.kernel + 500;
  begin_trace("");
  for (int step = 0; step < STEPS; step++) {
    double start = 1e7 + length * step;
    add_span("user_annotation", text_of("ProfilerStep#%d", step), 1, start, length, "");
    for (int device = 0; device < loop.devices; device++) {
      double error = loop.offset[device];
      if (device == loop.devices - 1)
        error += (step >= STEPS / 2) * loop.jump + step * loop.drift;
      use_device(device);
      for (int i = 0; i < KERNELS; i++)
        add_kernel("gemm", start + 10 + 2 * device + 100 * i, 7,
                   start + 10 + 2 * device + spacing * i + error, loop.kernel, "");
    }
    if (!loop.has_no_sync)
      add_span("cuda_runtime", "cudaDeviceSynchronize", 1, start + 320, length - 800, "");
  }
  end_trace(file);
}

static void expect_corrected(Loop loop, const char *warning) {
  write_loop("right.json", (Loop){loop.devices, loop.has_no_sync, .kernel = loop.kernel});
  write_loop("t.json", loop);
  expect_text(run("tracecsv right.json").err, "");
  const char *commands[] = {"steps", "gpu", "events", "path"};
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    expect_text(expect_code(run("tracecsv %s <t.json", commands[i]), 0, warning),
                OUTPUT("tracecsv %s <right.json", commands[i]));
}

static const double KERNEL_LENGTHS[] = {50, 3000};

Test(clock, one_that_is_far_off_is_corrected) {
  const double offsets[] = {-5e6, -4000, 4000, 3.6e9};
  for (size_t i = 0; i < COUNT_OF(offsets) * 2; i++) {
    expect_corrected((Loop){1, .kernel = KERNEL_LENGTHS[i % 2], .offset = {offsets[i / 2]}},
                     offsets[i / 2] < 0 ? "too early" : "too late");
    expect_code(run("tracecsv gate t.json --budget 'compute_us<=100us'"), 1, "clock was off");
  }
}

Test(clock, each_device_has_its_own) {
  const double offsets[][2] = {{0, 3.6e9}, {-5e6, 0}, {-4000, 3.6e9}, {7.2e9, 3.6e9}};
  for (size_t i = 0; i < COUNT_OF(offsets) * 2; i++)
    expect_corrected(
        (Loop){2, .kernel = KERNEL_LENGTHS[i % 2], .offset = {offsets[i / 2][0], offsets[i / 2][1]}},
        "clock was off");
}

Test(clock, a_jump_is_corrected_but_stops_the_gate) {
  const Loop loops[] = {{1, .jump = 5000},
                        {1, .jump = -5000},
                        {1, .jump = 3.6e9},
                        {1, .jump = -5e6},
                        {1, .offset = {-5e6}, .jump = 5e6},
                        {1, .offset = {3.6e9}, .jump = -3.6e9},
                        {1, .has_no_sync = true, .jump = -5e5},
                        {1, .has_no_sync = true, .offset = {-5e5}, .jump = 5e5},
                        {2, .jump = 3.6e9},
                        {2, .jump = -5e6}};
  for (size_t i = 0; i < COUNT_OF(loops) * 2; i++) {
    Loop loop = loops[i / 2];
    loop.kernel = KERNEL_LENGTHS[i % 2];
    expect_corrected(loop, "clock jumped");
    REFUSES("clock jumped", "tracecsv gate right.json t.json");
  }
}

Test(clock, drift_is_followed_and_does_not_stop_the_gate) {
  for (int sign = -1; sign <= 1; sign += 2) {
    expect_corrected((Loop){1, .kernel = 3000, .drift = sign * 1200}, "clock was off");
    expect_code(run("tracecsv gate t.json --budget 'compute_us<=12ms'"), 0, "clock was off");
  }
}

// The host is far ahead throughout, behind work from before the recording, and waits only at the end.
static void write_queue(const char *file, double offset, double jump) {
  begin_trace("");
  add_span("kernel", "gemm", 7, 1e7 + offset, 29950, "");
  for (int i = 0; i < 6; i++) {
    add_span("user_annotation", text_of("ProfilerStep#%d", i), 1, 1e7 + 100 * i, 100, "");
    add_kernel("gemm", 1e7 + 100 * i + 10, 7, 1e7 + 30000 + 10000 * i + offset + (i >= 3) * jump, 10000, "");
  }
  add_span("cuda_runtime", "cudaDeviceSynchronize", 1, 1e7 + 1000, 89000, "");
  end_trace(file);
}

Test(clock, a_device_that_is_never_idle_is_set_by_the_sync) {
  write_queue("right.json", 0, 0);
  const double offsets_and_jumps[][2] = {{-5e6, 0}, {3.6e9, 0},  {20000, 0},
                                         {0, -5e6}, {0, -15000}, {0, 3.6e9}};
  for (size_t i = 0; i < COUNT_OF(offsets_and_jumps); i++) {
    write_queue("t.json", offsets_and_jumps[i][0], offsets_and_jumps[i][1]);
    expect_text(expect_code(run("tracecsv events <t.json"), 0, i < 3 ? "clock was off" : "clock jumped"),
                OUTPUT("tracecsv events <right.json"));
  }
}

// The only launch waits for `queue`, behind work from before the recording; the sync returns `late`.
static void write_short_queue(const char *file, double offset, double queue, double late) {
  begin_trace("");
  if (queue > 0)
    add_span("kernel", "gemm", 7, 1e7 + offset, queue - 1, "");
  add_kernel("gemm", 1e7, 7, 1e7 + queue + offset, 2000, "");
  add_span("cuda_runtime", "cudaDeviceSynchronize", 1, 1e7 + 100, queue + 1900 + late, "");
  end_trace(file);
}

Test(clock, a_short_queue_keeps_its_wait_and_a_late_sync_adds_none) {
  const double queues_and_delays[][2] = {{50, 0}, {500, 0}, {900, 0}, {0, 500}}, offsets[] = {-5e6, 3.6e9};
  for (size_t i = 0; i < COUNT_OF(queues_and_delays) * 2; i++) {
    const double *given = queues_and_delays[i / 2];
    write_short_queue("right.json", 0, given[0], given[1]);
    write_short_queue("t.json", offsets[i % 2], given[0], given[1]);
    expect_text(expect_code(run("tracecsv events <t.json"), 0, "clock was off"),
                OUTPUT("tracecsv events <right.json"));
  }
}

Test(clock, a_copy_that_was_waited_for_shows_that_one_of_two_devices_is_late) {
  begin_trace("");
  add_kernel("gemm", 10, 7, 10, 100, "");
  add_span("cpu_op", "aten::_local_scalar_dense", 1, 200, 100, "");
  add_span("cuda_runtime", "cudaMemcpyAsync", 1, 210, 10, "\"correlation\": 9999");
  add_span("cuda_runtime", "cudaStreamSynchronize", 1, 220, 20, "");
  add_span("gpu_memcpy", "Memcpy DtoH", 7, 20230, 10, "\"correlation\": 9999");
  end_trace("t.json");
  expect_code(run("tracecsv t.json"), 0, "20.0 ms too late");
}

Test(clock, skew_queues_and_waits_for_another_device_are_left_alone) {
  write_loop("t.json", (Loop){1, .kernel = 50, .offset = {-8}});
  expect_text(run("tracecsv t.json").err, "");
  begin_trace("");
  add_kernel("gemm", 10, 7, 50000, 500, "");
  end_trace("t.json");
  expect_text(run("tracecsv t.json").err, "");
  begin_trace("");
  add_kernel("gemm", 10, 7, 20, 20000, "");
  use_device(1);
  add_kernel("gemm", 20, 7, 20030, 10000, "");
  add_span("cuda_runtime", "cudaDeviceSynchronize", 1, 30, 20000, ""); // of the first device
  end_trace("t.json");
  expect_text(run("tracecsv t.json").err, "");
}

Test(clock, a_stray_stamp_stops_the_gate) {
  begin_trace("");
  for (int i = 0; i < 5; i++)
    add_kernel("gemm", 1e7 + 100 * i, 7, i == 0 ? 5 : 1e7 + 100 * i + 20, 10, "");
  end_trace("t.json");
  expect_code(run("tracecsv t.json"), 0, "clock jumped");
  REFUSES("clock jumped", "tracecsv gate t.json t.json");
}

// Three steps of 40 ops of uneven lengths. The clock of the launches and kernels is off, and gains with each.
static void write_ops(const char *file, double offset, double gain) {
  Random random = {7};
  double now = 1e7;
  begin_trace("");
  for (int step = 0; step < 3; step++) {
    double start = now;
    for (int i = 0; i < 40; i++, offset += gain) {
      double length = 8 + (double)random_below(&random, 20),
             launch = now + 1 + offset + (double)random_below(&random, (uint64_t)length - 7);
      const char *id = text_of("\"correlation\": %d", 1 + 40 * step + i);
      add_span("cpu_op", text_of("op%d", i), 1, now, length, "");
      add_span("cuda_runtime", "cudaLaunchKernel", 1, launch, 6, id);
      add_span("kernel", "gemm", 7, launch + 7, 1 + i % 5, id);
      now += length + (double)random_below(&random, 9);
    }
    now += 50;
    add_span("user_annotation", text_of("ProfilerStep#%d", step), 1, start, now - start, "");
  }
  end_trace(file);
}

Test(runtime_clock, one_that_is_off_is_corrected) {
  write_ops("right.json", 0, 0);
  expect_text(run("tracecsv right.json").err, "");
  const double offsets[] = {5, -30, 700, -5e6, 3.6e9};
  for (size_t i = 0; i < COUNT_OF(offsets); i++) {
    write_ops("t.json", offsets[i], 0);
    expect_text(expect_code(run("tracecsv t.json"), 0, "launches' clock was off"),
                OUTPUT("tracecsv right.json"));
    expect_code(run("tracecsv gate t.json --budget 'compute_us<=100us'"), 1, "120");
  }
}

Test(runtime_clock, one_that_no_shift_fits_warns_and_if_far_off_stops_the_gate) {
  write_ops("t.json", 0, 0.2);
  expect_code(run("tracecsv gate t.json --budget 'compute_us<=1ms'"), 0, "count for the wrong ops");
  write_ops("t.json", 5e6, 0.2);
  REFUSES("wrong ops and steps", "tracecsv gate t.json --budget 'compute_us<=1ms'");
}

Test(runtime_clock, launches_long_after_the_last_op_are_left_alone) {
  begin_trace("");
  add_span("cpu_op", "aten::empty", 1, 10, 5, "");
  for (int i = 0; i < 20; i++)
    add_kernel("triton_add", 50000 + 100 * i, 7, 50010 + 100 * i, 10, "");
  end_trace("t.json");
  expect_text(run("tracecsv t.json").err, "");
}
