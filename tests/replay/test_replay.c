// Each kind of dependency, on traces small enough to work out by hand.
#include "tests/replay/sketch.h"

#define EXPECT_AFTER(arguments, microseconds)                                    \
  cr_expect_eq(step_after(arguments), (microseconds)*1000, "%s: %jd", arguments, \
               (intmax_t)step_after(arguments))

// The latency is 5 us, the hand-over 1 us and the sync's tail 2 us.
static const char PLAIN[] = "step 0 300 1\n"
                            "note 0 40 load batch\n"
                            "op 40 20 aten::mm\n"
                            "call:1 50 10 cudaLaunchKernel\n"
                            "kernel:1:7 65 100 sgemm\n"
                            "op 60 20 aten::relu\n"
                            "call:2 70 10 cudaLaunchKernel\n"
                            "kernel:2:7 166 50 relu_kernel\n"
                            "op 80 138 aten::item\n"
                            "call:3 82 136 cudaStreamSynchronize\n"
                            "frame 230 60 train.py(9): log\n";

Test(path, follows_the_host_to_the_device_and_back) {
  write_sketch("t.json", -1, PLAIN, NULL);
  expect_text(OUTPUT("tracecsv path t.json"), "name,kind,calls,path_us,path_pct,bound\n"
                                              "sgemm,kernel,1,100.000,33.33,device\n"
                                              "ProfilerStep*,annotation,1,82.000,27.33,host\n"
                                              "relu_kernel,kernel,1,51.000,17.00,device\n"
                                              "load batch,annotation,1,40.000,13.33,host\n"
                                              "cudaLaunchKernel,runtime,1,15.000,5.00,launch\n"
                                              "aten::mm,op,1,10.000,3.33,host\n"
                                              "cudaStreamSynchronize,runtime,1,2.000,0.67,host\n");
  expect_holds(OUTPUT("tracecsv path t.json --by op"), "sgemm,kernel,1,100.000,33.33,device,aten::mm\n");
}

Test(path, is_the_same_whichever_input_comes_first) {
  const char *forward = OUTPUT("tracecsv path -q --by phase $DATA/real/lenet $DATA/real/resnet18");
  expect_holds(forward, "aten::convolution");
  expect_text(OUTPUT("tracecsv path -q --by phase $DATA/real/resnet18 $DATA/real/lenet"), forward);
}

Test(gaps, are_listed_and_summed_by_cause) {
  write_sketch("t.json", -1, PLAIN, NULL);
  expect_text(OUTPUT("tracecsv gaps t.json"), "rank,device,step,start_us,idle_us,cause,after,before\n"
                                              ",0,1,216.000,84.000,ProfilerStep*,relu_kernel,\n"
                                              ",0,1,0.000,65.000,load batch,,sgemm\n"
                                              ",0,1,165.000,1.000,(between kernels),sgemm,relu_kernel\n");
  expect_holds(OUTPUT("tracecsv gaps t.json --by cause"), "\nload batch,1,65.000,43.33\n");
  REFUSES("no device events", "tracecsv gaps $DATA/real/lenet_cpu_torch214_python_export");
}

Test(whatif, scales_spans_kernels_classes_frames_and_the_host) {
  write_sketch("t.json", -1, PLAIN, NULL);
  EXPECT_AFTER("t.json --scale 'load batch=0.5'", 280);
  EXPECT_AFTER("t.json --scale sgemm=0.5", 250);
  EXPECT_AFTER("t.json --scale class:GEMM=2", 400);
  EXPECT_AFTER("t.json --scale 'train.py.*log=0'", 240);
  EXPECT_AFTER("t.json --scale sgemm=0.5 --scale class:gemm=0.5", 225);
  EXPECT_AFTER("t.json --scale host=0", 156);
  // Only its kernel and that kernel's hand-over are on the path.
  EXPECT_AFTER("t.json --scale aten::relu=0", 249);
  // With the sync gone, the host's last 82 us pass beside the kernels.
  EXPECT_AFTER("t.json --scale aten::item=0", 216);
}

Test(whatif, tries_the_usual_fixes) {
  write_sketch("t.json", -1, PLAIN, NULL);
  expect_text(
      OUTPUT("tracecsv whatif t.json --columns change,after_us"),
      "change,after_us\nCUDA graphs,196.000\nno syncs,216.000\nno wait for the data loader,260.000\n");
}

Test(whatif, refuses_a_scale_that_cannot_be_meant) {
  write_sketch("t.json", -1, PLAIN, NULL);
  REFUSES("matches no span", "tracecsv whatif t.json --scale aten::nm=0");
  REFUSES("write REGEX=FACTOR", "tracecsv whatif t.json --scale aten::mm");
  REFUSES("from 0 to", "tracecsv whatif t.json --scale aten::mm=-1");
  REFUSES("from 0 to", "tracecsv whatif t.json --scale aten::mm=50%%");
  REFUSES("the classes are gemm, ", "tracecsv whatif t.json --scale class:matmul=0");
  expect_code(run("tracecsv whatif t.json --scale class:attention=0"), 0, "changes nothing");
}

Test(whatif, scales_backward_work_with_its_forward_span) {
  write_sketch(
      "t.json", -1, "step 0 100 1\nnote 0 30 layer\n",
      ",{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::mm\",\"pid\":100,\"tid\":1,\"ts\":1005,\"dur\":20,"
      "\"args\":{\"Sequence number\":4,\"Fwd thread id\":0}}"
      ",{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"MmBackward0\",\"pid\":100,\"tid\":2,\"ts\":1050,\"dur\":"
      "40,"
      "\"args\":{\"Sequence number\":4,\"Fwd thread id\":1}}");
  EXPECT_AFTER("t.json --scale layer=0.5", 65);
}

// Stream 8's kernel waits for stream 7's, which ended in good time.
static const char TWO_STREAMS[] = "step 0 100 1\n"
                                  "call:1 0 5 cudaLaunchKernel\nkernel:1:7 10 20 first\n"
                                  "call:2 6 1 cudaEventRecord\n"
                                  "call:3 40 1 cudaStreamWaitEvent\n"
                                  "call:4 45 5 cudaLaunchKernel\nkernel:4:8 55 145 second\n";

static const char *stream_wait_record(int waiting_stream) {
  return text_of(",{\"ph\":\"X\",\"cat\":\"cuda_sync\",\"name\":\"Stream Wait "
                 "Event\",\"pid\":0,\"tid\":%d,\"ts\":1040,\"dur\":1,"
                 "\"args\":{\"correlation\":3,\"stream\":%d,\"wait_on_stream\":7,\"wait_on_cuda_event_record_"
                 "corr_id\":2}}",
                 waiting_stream, waiting_stream);
}

Test(whatif, keeps_a_streams_wait_for_an_event) {
  write_sketch("inferred.json", -1, TWO_STREAMS, NULL);
  write_sketch("recorded.json", -1, TWO_STREAMS, stream_wait_record(8));
  write_sketch("elsewhere.json", -1, TWO_STREAMS, stream_wait_record(9));
  EXPECT_AFTER("inferred.json --scale first=5", 256);
  EXPECT_AFTER("recorded.json --scale first=5", 256);
  EXPECT_AFTER("elsewhere.json --scale first=5", 200);
}

Test(whatif, joins_the_branches_of_a_graph) {
  write_sketch("t.json", -1,
               "step 0 20 1\ncall:1 0 10 cudaGraphLaunch\n"
               "kernel:1:7 15 20 left\nkernel:1:8 15 100 right\nkernel:1:7 116 30 join\n",
               NULL);
  EXPECT_AFTER("t.json --scale left=0", 146);
  EXPECT_AFTER("t.json --scale right=0.5", 96);
  expect_text(cell_of(OUTPUT("tracecsv path t.json"), "right", "path_us"), "100.000");
}

Test(whatif, takes_a_full_queue_and_a_pageable_copy_for_waiting) {
  write_sketch("full.json", -1,
               "step 0 1020 1\ncall:1 0 5 cudaLaunchKernel\nkernel:1:7 10 1000 slow\n"
               "call:2 10 1002 cudaLaunchKernel\nkernel:2:7 1017 3 quick\n",
               ",{\"ph\":\"X\",\"cat\":\"overhead\",\"name\":\"Command Buffer "
               "Full\",\"pid\":-1,\"tid\":0,\"ts\":1012,\"dur\":999}");
  EXPECT_AFTER("full.json --scale slow=0.5", 520);
  write_sketch("copy.json", -1,
               "step 0 1100 1\ncall:1 0 5 cudaLaunchKernel\nkernel:1:7 10 1000 slow\n"
               "call:2 10 1012 cudaMemcpyAsync\ncopy:2:7 1011 9 Memcpy DtoH (Device -> Pageable)\n",
               NULL);
  EXPECT_AFTER("copy.json --scale slow=0.5", 600);
}

// The second step's kernel is queued while the first's runs, so the host's 60 us do not show.
Test(whatif, is_never_shorter_than_the_hosts_own_work) {
  write_sketch("t.json", -1,
               "step 0 60 1\ncall:1 0 5 cudaLaunchKernel\nkernel:1:7 10 200 k\n"
               "step 60 60 2\ncall:2 60 5 cudaLaunchKernel\nkernel:2:7 211 200 k\n",
               NULL);
  EXPECT_AFTER("t.json --steps 2 --scale k=0.1", 60);
}

Test(whatif, is_within_3_percent_of_runs_with_the_change) {
  const char *runs[][3] = {{"slow_loader", "0.125", "base"}, {"base", "8", "slow_loader"}};
  for (size_t i = 0; i < COUNT_OF(runs); i++) {
    double predicted =
               (double)step_after(text_of("$DATA/runs/%s --scale 'load batch=%s'", runs[i][0], runs[i][1])),
           measured = (double)step_after(text_of("$DATA/runs/%s --scale host=1", runs[i][2]));
    cr_expect(predicted > 0.97 * measured && predicted < 1.03 * measured, "%f for %f", predicted, measured);
  }
}
