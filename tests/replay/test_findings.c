// Each finding, on a trace with just that fault.
#include "tests/replay/sketch.h"

static const char *report(const char *input) {
  return OUTPUT("tracecsv report %s --format table", input);
}

// Their ids, in order, each followed by a space.
static const char *findings(const char *input) {
  return OUTPUT(
      "tracecsv report %s --format json | sed -n 's/.*\"id\": \"\\([a-z0-9_]*\\)\".*/\\1/p' | tr '\\n' ' '",
      input);
}

Test(findings, a_healthy_run_has_none_and_says_what_was_not_checked) {
  write_sketch("t.json", -1,
               "step 0 20 1\ncall:1 0 5 cudaLaunchKernel\nkernel:1:7 10 1000 ncclKernel\n"
               "call:2 6 2 cudaLaunchKernel\nkernel:2:8 13 1000 sgemm\n",
               NULL);
  expect_text(findings("t.json"), "");
  expect_holds(report("t.json"), "memory was not checked");
  expect_holds(report("t.json"), "stragglers were not checked");
}

Test(findings, a_prefetch_of_parameters_is_no_loader) {
  write_sketch("fsdp.json", -1, "step 0 100 1\nnote 0 50 FullyShardedDataParallel._pre_forward_prefetch\n",
               NULL);
  expect_text(findings("fsdp.json"), "");
  write_sketch("loader.json", -1,
               "step 0 100 1\nnote 0 50 enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__\n",
               NULL);
  expect_holds(report("loader.json"), "1. The data loader holds up the work: gain 50.0 us a step (50.0%)");
  expect_holds(report("loader.json"), "workers do not keep up");
}

Test(findings, recompiles) {
  write_sketch(
      "t.json", -1,
      "step 0 100 1\nop 0 77 dynamo\nop 1 70 entire_frame_compile\nstep 100 100 2\nop 100 77 dynamo\n", NULL);
  expect_holds(report("t.json"), "1. The model is recompiled from step to step: gain 77.0 us a step (77.0%)");
  expect_holds(report("t.json --steps 2"), "1. Compilation is part of the recording");
}

Test(findings, slow_first_launches_are_a_missing_warm_up) {
  write_sketch(
      "t.json", -1,
      "step 0 9020 1\nop 0 9005 aten::gelu\ncall:1 2 9000 cudaLaunchKernel\nkernel:1:7 9007 5 gelu\n", NULL);
  expect_text(findings("t.json"), "missing_warm_up ");
  expect_holds(report("t.json"), "under aten::gelu (9.00 ms)");
}

Test(findings, slow_host_code_is_named_by_its_function) {
  write_sketch("t.json", -1,
               "step 0 5100 1\nframe 0 5000 /home/me/data.py(7): tokenize\nop 5000 100 aten::mm\n", NULL);
  expect_text(findings("t.json"), "slow_host_code ");
  expect_holds(report("t.json"), "no op, in data.py(7): tokenize (5.00 ms)");
}

Test(findings, a_stall_between_steps_is_the_next_ones) {
  write_sketch("t.json", -1, "step 0 100 1\nstep 4100 100 2\nframe 100 4000 train.py(3): save\n", NULL);
  expect_holds(report("t.json --steps 2"), "train.py(3): save (4.00 ms)");
}

Test(findings, a_copy_to_pageable_memory) {
  write_sketch("t.json", -1,
               "step 0 100100 1\nop 0 100010 aten::to\ncall:1 1 100006 cudaMemcpyAsync\n"
               "copy:1:7 5 100000 Memcpy DtoH (Device -> Pageable)\n",
               NULL);
  expect_text(findings("t.json"), "pageable_copy ");
  expect_holds(report("t.json"), "gain 60.09 ms");
  expect_holds(report("t.json"), "a step, in aten::to");
}

Test(findings, a_gpu_that_is_behind_or_held_up_does_not_wait_for_the_host) {
  write_sketch("behind.json", -1, "step 0 20 1\ncall:1 0 5 cudaGraphLaunch\nkernel:1:7 6000 4000 k\n", NULL);
  expect_text(findings("behind.json"), "device_backlog ");
  write_sketch("held.json", -1,
               "step 0 20 1\ncall:1 0 5 cudaLaunchKernel\nkernel:1:7 10 2000 k\n"
               "call:2 6 5 cudaLaunchKernel\nkernel:2:7 8010 2000 k\n",
               NULL);
  expect_text(findings("held.json"), "queued_idle ");
  expect_holds(report("held.json"), "gain 6.00 ms");
}

static const char *memory_event(const char *name, int time, int address, int bytes, int total) {
  return text_of(
      ",{\"ph\":\"i\",\"name\":\"%s\",\"pid\":100,\"tid\":1,\"ts\":%d,\"args\":{\"Addr\":%d,\"Bytes\":%d,"
      "\"Total Allocated\":%d,\"Device Type\":1,\"Device Id\":0}}",
      name, 1000 + time, address, bytes * (1 << 20), total * (1 << 20));
}

Test(findings, a_leaks_holder_is_not_the_largest_block) {
  const char *spans = "", *memory = "";
  for (int step = 0, at = 0; step < 4; step++, at += 100) {
    spans = text_of("%sstep %d 100 %d\nop %d 20 aten::mm\nnote %d 30 log\nop %d 10 aten::clone\n", spans, at,
                    step + 1, at, at + 50, at + 55);
    memory = text_of("%s%s%s%s", memory, memory_event("[memory]", at + 5, 1, 90, 90 + 2 * step),
                     memory_event("[memory]", at + 60, 2 + step, 2, 92 + 2 * step),
                     memory_event("[memory]", at + 90, 1, -90, 2 + 2 * step));
  }
  write_sketch("t.json", -1, spans, memory);
  expect_holds(report("t.json"), "1. Memory grows from step to step: 2.0 MiB a step");
  expect_holds(report("t.json"), "100% comes from aten::clone in log.");
}

Test(findings, running_out_of_memory) {
  write_sketch("t.json", -1, "step 0 100 1\nop 10 20 aten::bmm\n",
               memory_event("[OutOfMemory]", 15, 0, 512, 100));
  expect_text(findings("t.json"), "out_of_memory ");
  expect_holds(report("t.json"), "aten::bmm asked for 512.0 MiB");
}

// The host's wait for a collective on another thread shows in no span.
Test(findings, a_late_rank_on_cpus) {
  OUTPUT("mkdir job");
  const char *rest = "op 9110 90 aten::add_\nstep 0 9200 1\n";
  write_sketch(
      "job/0.json", 0,
      text_of("note 0 1000 augment\nop 1000 10 c10d::allreduce_\nworker 1020 8080 gloo:all_reduce\n%s", rest),
      NULL);
  write_sketch(
      "job/1.json", 1,
      text_of("note 0 9000 augment\nop 9000 10 c10d::allreduce_\nworker 9020 80 gloo:all_reduce\n%s", rest),
      NULL);
  expect_text(findings("job"), "straggler ");
  expect_holds(report("job"), "1. The others wait for rank 1: gain 8.00 ms a step");
  expect_holds(report("job"), "It spends 8.00 ms a step more than the others in augment.");
  cr_expect_eq(step_after("job --scale augment=0"), 200000);
  expect_text(cell_of(OUTPUT("tracecsv path job"), "augment", "path_us"), "9000.000");
  expect_holds(OUTPUT("tracecsv path job --by rank"),
               "gloo:all_reduce,op,1,8090.000,87.93,communication,0\n");
}

Test(findings, a_snapshot_of_memory_gets_a_report) {
  expect_holds(report("$DATA/profilers/tiny/snapshot.pickle"), "Memory peaks at");
  expect_holds(OUTPUT("tracecsv report $DATA/profilers/tiny/snapshot.pickle"), "<h2>Memory</h2>");
}

// The product is 2 * 4096^3 FLOPs, which take 138.9 us at the H100's 989.4 TFLOP/s.
Test(findings, low_mfu_has_the_gain_of_a_class_at_its_roof) {
  write_sketch(
      "t.json", -1, "step 0 20 1\ncall:1 1 5 cudaLaunchKernel\nkernel:1:7 10 990 nvjet_gemm\n",
      ",{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::mm\",\"pid\":100,\"tid\":1,\"ts\":1000,\"dur\":8,"
      "\"args\":{"
      "\"Input Dims\":[[4096,4096],[4096,4096]],\"Input type\":[\"c10::BFloat16\",\"c10::BFloat16\"]}}");
  expect_holds(report("t.json"), "MFU was not checked");
  OUTPUT("sed -i '1s/{/{\"deviceProperties\":[{\"id\":0,\"name\":\"NVIDIA H100 80GB HBM3\"}],/' t.json");
  expect_holds(report("t.json"), "1. The GPU is busy, but its MFU is only 14%: gain 851.");
  expect_holds(OUTPUT("tracecsv whatif t.json"), "\ngemm at its roof,1000.000,148.9");
}
