// Lost kernels, several devices and failed allocations.
#include "tests/support/grid.h"
#include "tests/support/job.h"

Test(lost_kernels, warn_in_every_command) {
  begin_trace("");
  add_op("aten::mm", "", "gemm", 10);
  add_span("cuda_runtime", "cudaLaunchKernel", 1, 500, 1, "\"correlation\": 9999");
  end_trace("t.json");
  const char *commands[] = {"timings", "stacks", "steps", "gpu", "kernels", "events"};
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    expect_code(run("tracecsv %s t.json", commands[i]), 0, "1 of 2 launches have no kernel");
}

Test(lost_kernels, are_not_a_missing_gpu) {
  begin_trace("");
  add_span("cuda_runtime", "cudaLaunchKernel", 1, 500, 1, "\"correlation\": 1");
  end_trace("t.json");
  REFUSES("lost all of their device events", "tracecsv gpu t.json");
}

Test(lost_kernels, one_with_correlation_0_makes_up_for_a_launch) {
  begin_trace("");
  add_span("cuda_runtime", "hipLaunchKernel", 1, 500, 1, "\"correlation\": 1");
  add_span("kernel", "gemm", 7, 510, 10, "\"correlation\": 0");
  end_trace("t.json");
  expect_text(run("tracecsv t.json").err, "");
}

Test(devices, several_give_their_mean) {
  begin_trace("");
  add_span("user_annotation", "ProfilerStep#1", 1, 1000, 1000, "");
  add_kernel("gemm", 1010, 7, 1100, 600, "");
  add_kernel("ncclDevKernel_SendRecv", 1020, 8, 1100, 600, "");
  add_kernel("fill", 1030, 9, 1100, 1, ""); // on a device that only got a context
  end_trace("t.json");
  expect_text(OUTPUT("sed -E 's/\"pid\": 0, \"tid\": (.)/\"pid\": \\1, \"tid\": \\1/' t.json |"
                     "tracecsv steps --columns wall_us,compute_us,exposed_comm_us,idle_us"),
              "wall_us,compute_us,exposed_comm_us,idle_us\n1000.000,300.000,300.000,400.000\n");
}

Test(devices, ranks_can_be_picked) {
  for (int rank = 0; rank < 4; rank++) {
    begin_rank(rank, 4);
    add_op("aten::mm", "", "gemm", 1 << rank);
    end_trace(text_of("rank%d.json", rank));
  }
  expect_text(cell_of(OUTPUT("tracecsv . --ranks 0,2-"), "gemm", "device_total_us"), "13.000");
  REFUSES("no trace has a rank", "tracecsv . --ranks 7");
  REFUSES("such as 0,4-7", "tracecsv . --ranks 1,x");
}

#define MEMORY_EVENT(name, time, bytes)                                \
  ",{\"ph\": \"i\", \"cat\": \"cpu_instant_event\", \"name\": \"" name \
  "\", \"pid\": 1, \"tid\": 1, \"ts\": " #time                         \
  ", \"args\": {\"Device Type\": 1, \"Device Id\": 0, \"Addr\": " #time ", \"Bytes\": " #bytes "}}"
#define BMM                                                                                           \
  "{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"aten::bmm\", \"pid\": 1, \"tid\": 1, \"ts\": 1, " \
  "\"dur\": 99}"

Test(memory, a_failed_allocation_is_a_row_but_no_part_of_the_peak) {
  write_file("t.json", "[" BMM MEMORY_EVENT("[memory]", 5, 100) MEMORY_EVENT("[OutOfMemory]", 9, 4096) "]");
  expect_text(expect_code(run("tracecsv memory t.json"), 0, "ran out of memory in aten::bmm"),
              "rank,device,peak_bytes,name,annotation,held_bytes,failed_bytes,failed_op\n"
              ",0,,[OutOfMemory],(none),,4096,aten::bmm\n,0,100,aten::bmm,(none),100,,\n");
}

Test(memory, is_blank_where_no_event_was_recorded) {
  write_file("t.json", "{\"profile_memory\": 1, \"traceEvents\": [" BMM "]}");
  expect_text(cell_of(OUTPUT("tracecsv t.json"), "aten::bmm", "cpu_mem_bytes"), "");
}

Test(devices, the_hosts_of_a_jax_session_are_ranks_of_one_run) {
  const char *files[] = {"j/plugins/profile/s1/node10.trace.json", "j/plugins/profile/s1/node2.trace.json",
                         "j/plugins/profile/s2/node2.trace.json", "j/a.trace.json", "j/b.trace.json"};
  OUTPUT("mkdir -p j/plugins/profile/s1 j/plugins/profile/s2");
  for (size_t i = 0; i < COUNT_OF(files); i++)
    write_file(files[i],
               text_of("[{\"ph\": \"X\", \"name\": \"x\", \"pid\": 1, \"tid\": 1, \"ts\": 5, \"dur\": %zu}]",
                       i + 1));
#define BY_RUN_AND_RANK " --by run,rank --columns run,rank,cpu_total_us"
  expect_text(OUTPUT("cd j/plugins/profile/s1; tracecsv *" BY_RUN_AND_RANK),
              "run,rank,cpu_total_us\n1,0,2.000\n1,1,1.000\n");
  expect_text(OUTPUT("tracecsv j/plugins" BY_RUN_AND_RANK),
              "run,rank,cpu_total_us\n2,,3.000\n1,0,2.000\n1,1,1.000\n");
  expect_text(OUTPUT("tracecsv j/*.json" BY_RUN_AND_RANK), "run,rank,cpu_total_us\n2,,5.000\n1,,4.000\n");
}

Test(devices, of_equally_long_calls_the_same_one_gives_the_launch_settings) {
  for (int blocks = 1; blocks <= 2; blocks++) {
    begin_trace("");
    add_kernel("sgemm", 0, 7, 10, 5, text_of("\"grid\": [%d, 1, 1]", blocks));
    end_trace(text_of("%d.json", blocks));
  }
  expect_text(OUTPUT("tracecsv kernels -q 1.json 2.json --columns calls,grid"),
              "calls,grid\n2,\"[2, 1, 1]\"\n");
  expect_text(OUTPUT("tracecsv kernels -q 2.json 1.json --columns calls,grid"),
              "calls,grid\n2,\"[2, 1, 1]\"\n");
}
