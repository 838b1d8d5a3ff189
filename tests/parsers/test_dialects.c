// What the builder makes of other profilers' traces.
#include "tests/parsers/reading.h"

static Buffer listing;

static void list_table(const Trace *trace, const Events *events, const char *kind) {
  for (size_t row = 0; row < events->count; row++) {
    buffer_printf(&listing, "%s %s on %s/%s: %jd+%jd", kind ? kind : KIND_NAMES[events->kind[row]],
                  trace_text(trace, events->name[row]), trace_pid(trace, events->thread[row]),
                  trace_tid(trace, events->thread[row]), (intmax_t)events->start[row] / 1000,
                  (intmax_t)events->duration[row] / 1000);
    if (events->id[row] != BLANK)
      buffer_printf(&listing, " #%jd", (intmax_t)events->id[row]);
    for (Arg arg = 0; arg < ARG_LIMIT; arg++) {
      if (events_arg(events, arg, row) != BLANK && arg < ARG_FIRST_TEXT)
        buffer_printf(&listing, " %jd", (intmax_t)events_arg(events, arg, row));
      else if (events_arg(events, arg, row) != BLANK)
        buffer_printf(&listing, " '%s'", trace_arg_text(trace, events, arg, row));
    }
    buffer_add(&listing, "\n");
  }
}

static void list_trace(const Trace *trace, size_t index) {
  if (trace->rank != BLANK)
    buffer_printf(&listing, "rank %jd\n", (intmax_t)trace->rank);
  list_table(trace, &trace->host, NULL);
  list_table(trace, &trace->frames, "frame");
  list_table(trace, &trace->device, NULL);
  list_table(trace, &trace->other, NULL);
  for (Defect defect = 0; defect < DEFECT_COUNT; defect++)
    if (trace->defects.count[defect])
      buffer_printf(&listing, "%s\n", DEFECT_INFO[defect].description);
}

// The events are written with ' for ", and each ends in a comma.
static const char *listed(TraceNeeds needs, const char *events) {
  char *text = (char *)text_of("[%.*s]", (int)strlen(events) - 1, events);
  for (char *quote; (quote = strchr(text, '\''));)
    *quote = '"';
  write_file("t.json", text);
  check_traces("t.json", needs, list_trace);
  const char *result = keep((char *)buffer_text(&listing));
  listing = (Buffer){0};
  return result;
}

#define SPAN(cat, name, pid, tid, ts, dur, args)                                                       \
  "{'ph':'X','cat':'" cat "','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #ts ",'dur':" #dur \
  ",'args':{" args "}},"
#define PROCESS(pid, name) "{'ph':'M','name':'process_name','pid':" #pid ",'args':{'name':'" name "'}},"
#define THREAD(pid, tid, name) \
  "{'ph':'M','name':'thread_name','pid':" #pid ",'tid':" #tid ",'args':{'name':'" name "'}},"

// clang-format off
Test(dialects, one_shared_category_does_not_make_a_trace_pytorchs) {
  expect_text(listed((TraceNeeds){0},
      SPAN("Session", "run", 7, 7, 1, 30, "'correlation_id':4")
      SPAN("Kernel", "gemm", -1, -1, 5, 10, "")),
    "op run on 7/7: 1+30\n"
    "kernel gemm on -1/-1: 5+10\n");
  expect_text(listed((TraceNeeds){0},
      SPAN("cpu_op", "aten::mm", 7, 7, 1, 30, "")
      SPAN("vendor", "task", 8, 1, 5, 10, "")),
    "op aten::mm on 7/7: 1+30\n"
    "other task on 8/1: 5+10\n");
}

Test(dialects, nested_ranges_on_a_legacy_device_lane_count_once) {
  expect_text(listed((TraceNeeds){0},
      SPAN("", "inner", "CUDA functions", 0, 15, 31, "")
      SPAN("", "outer", "CUDA functions", 0, 5, 40, "")
      SPAN("", "next", "CUDA functions", 0, 44, 9, "")
      SPAN("", "beside", "CUDA functions", 1, 20, 5, "")
      SPAN("", "outer", "CPU functions", 1, 1, 6, "")),
    "op outer on CPU functions/1: 1+6\n"
    "kernel outer on CUDA functions/0: 5+40\n"
    "kernel beside on CUDA functions/1: 20+5\n"
    "kernel next on CUDA functions/0: 44+9\n"
    "other inner on CUDA functions/0: 15+31\n");
}

Test(dialects, an_ends_args_belong_to_its_span) {
  expect_text(listed((TraceNeeds){.custom_args = {"in", "out"}, .custom_arg_count = 2},
      "{'ph':'B','name':'a','pid':1,'tid':1,'ts':1,'args':{'in':12,'out':0}},"
      "{'ph':'B','name':'b','pid':1,'tid':1,'ts':2},"
      "{'ph':'E','pid':1,'tid':1,'ts':3},"
      "{'ph':'E','pid':1,'tid':1,'ts':9,'args':{'out':34}},"),
    "op a on 1/1: 1+8 '12' '34'\n"
    "op b on 1/1: 2+1\n");
}

Test(dialects, async_spans_pair_by_process_category_and_id) {
  expect_text(listed((TraceNeeds){0},
      "{'ph':'b','cat':'net','name':'get','id':'0xa','pid':1,'tid':1,'ts':1},"
      "{'ph':'b','cat':'net','name':'get','id':'0xb','pid':1,'tid':1,'ts':2},"
      "{'ph':'b','cat':'disk','name':'get','id':'0xa','pid':1,'tid':1,'ts':3},"
      "{'ph':'S','cat':'net','name':'get','id':'0xa','pid':2,'tid':1,'ts':4},"
      "{'ph':'b','cat':'net','name':'put','id2':{'local':1},'pid':1,'tid':1,'ts':5},"
      "{'ph':'b','cat':'net','name':'put','id2':{'local':2},'pid':1,'tid':1,'ts':6},"
      "{'ph':'e','cat':'net','name':'get','id':'0xa','pid':1,'tid':2,'ts':11},"
      "{'ph':'e','cat':'net','name':'get','id':'0xb','pid':1,'tid':1,'ts':22},"
      "{'ph':'e','cat':'disk','name':'get','id':'0xa','pid':1,'tid':1,'ts':33},"
      "{'ph':'F','cat':'net','name':'get','id':'0xa','pid':2,'tid':1,'ts':44},"
      "{'ph':'e','cat':'net','name':'put','id2':{'local':1},'pid':1,'tid':1,'ts':55},"),
    "other get on 1/1: 1+10\n"
    "other get on 1/1: 2+20\n"
    "other get on 1/1: 3+30\n"
    "other get on 2/1: 4+40\n"
    "other put on 1/1: 5+50\n"
    "left out spans (ph B or b) that never end\n");
}

Test(dialects, rocms_and_mtias_copies_and_waits_are_no_kernels) {
  expect_text(listed((TraceNeeds){.args = ARG_BIT(ARG_BYTES)},
      SPAN("cuda_runtime", "hipMemcpyAsync", 1, 1, 1, 1, "'correlation':1,'size':'4096'")
      SPAN("kernel", "__amd_rocclr_copyBuffer", 0, 7, 2, 1, "'correlation':1")
      SPAN("kernel", "MEMORY_COPY_DEVICE_TO_HOST", 0, 7, 3, 1, "'correlation':1")
      SPAN("kernel", "event_kernel", 0, 7, 4, 1, "")
      SPAN("mtia_ccp_events", "event_wait", 17, 7, 5, 1, "")
      SPAN("mtia_ccp_events", "dma_request", 17, 7, 6, 1, "'size':64")
      SPAN("mtia_ccp_events", "pe_exe", 17, 7, 7, 1, "'correlation':2")),
    "runtime hipMemcpyAsync on 1/1: 1+1 #1\n"
    "memcpy __amd_rocclr_copyBuffer on 0/7: 2+1 #1 4096\n"
    "memcpy MEMORY_COPY_DEVICE_TO_HOST on 0/7: 3+1 #1 0\n"
    "kernel event_kernel on 0/7: 4+1\n"
    "memcpy dma_request on 17/7: 6+1 64\n"
    "kernel pe_exe on 17/7: 7+1 #2\n"
    "other event_wait on 17/7: 5+1\n");
}

Test(dialects, xlas_lanes_and_args_say_what_a_span_is) {
  TraceNeeds needs = {.frames = true, .args = ARG_BIT(ARG_BYTES) | ARG_BIT(ARG_STREAM) | ARG_BIT(ARG_GRID)};
  expect_text(listed(needs,
      PROCESS(3, "/device:GPU:2") THREAD(3, 1, "Stream #16(Kernel)") THREAD(3, 2, "XLA Ops - from #16")
      PROCESS(4, "/device:TPU:0") THREAD(4, 1, "XLA Modules") THREAD(4, 2, "XLA Ops")
      SPAN("", "train", 701, 9, 1, 90, "'step_num':'7'")
      SPAN("", "$model.py:12 loss", 701, 9, 2, 9, "")
      SPAN("", "$time sleep", 701, 9, 3, 1, "")
      SPAN("", "cuLaunchKernel", 701, 9, 5, 1, "'correlation_id':'4'")
      SPAN("", "fusion", 3, 1, 10, 5, "'correlation_id':'4','kernel_details':'regs:8 grid:16,2,1 block:1,1,1'")
      SPAN("", "fusion", 3, 2, 10, 5, "")
      SPAN("", "MemcpyH2D", 3, 1, 20, 2, "'memcpy_details':'kind_src:pinned size:112 dest:2'")
      SPAN("", "jit_step", 4, 1, 30, 9, "")
      SPAN("", "dot", 4, 2, 31, 4, "")
      PROCESS(701, "/host:CPU")),
    "annotation ProfilerStep#7 on 701/9: 1+90\n"
    "op train on 701/9: 1+90\n"
    "runtime cuLaunchKernel on 701/9: 5+1 #4\n"
    "frame model.py(12): loss on 701/9: 2+9\n"
    "frame <built-in time sleep> on 701/9: 3+1\n"
    "kernel fusion on 2/16: 10+5 #4 '16' '[16, 2, 1]'\n"
    "memcpy MemcpyH2D on 2/16: 20+2 112 '16'\n"
    "kernel dot on 0/0: 31+4 '0'\n");
  expect_text(listed(needs,
      PROCESS(1, "/device:GPU:0/stream:all Compute") SPAN("Op", "MatMul", 1, 0, 1, 5, "")),
    "op MatMul on 1/0: 1+5\n");
}

Test(dialects, a_merged_file_is_a_trace_for_each_rank) {
  const char *merged[] = {
      SPAN("cpu_op", "b", 9, 9, 1, 2, "'External id':1,'rank':3")
      SPAN("cpu_op", "a", 9, 9, 1, 5, "'External id':1,'x':0,'rank':1")
      SPAN("kernel", "k", 0, 7, 4, 1, "'correlation':5,'rank':3"),
      SPAN("cpu_op", "b", "[TP03] 9", 9, 1, 2, "'External id':1")
      SPAN("cpu_op", "a", "[TP01] 9", 9, 1, 5, "'External id':1")
      SPAN("kernel", "k", "[TP03] 0", 7, 4, 1, "'correlation':5")};
  for (size_t i = 0; i < COUNT_OF(merged); i++)
    expect_text(listed((TraceNeeds){0}, merged[i]),
      "rank 1\nop a on 9/9: 1+5 #1\n"
      "rank 3\nop b on 9/9: 1+2 #1\nkernel k on 0/7: 4+1 #5\n");
  expect_text(listed((TraceNeeds){0},
      SPAN("cpu_op", "a", 1, 1, 1, 2, "") SPAN("cpu_op", "b", 2, 1, 1, 2, "") SPAN("cpu_op", "c", 3, 1, 1, 2, "")
      SPAN("cpu_op", "bad", 2, 1, 1, -2, "")
      PROCESS(1, "RANK 10 - CPU") PROCESS(2, "RANK 2 - CPU") PROCESS(3, "front end")),
    "op c on 3/1: 1+2\nleft out events with a negative duration\n"
    "rank 2\nop b on 2/1: 1+2\n"
    "rank 10\nop a on 1/1: 1+2\n");
  expect_text(listed((TraceNeeds){0},
      SPAN("cpu_op", "c", "[TP00-PP01] 3", 1, 1, 2, "")
      SPAN("cpu_op", "b", "[TP01-PP00] 2", 1, 1, 2, "")
      SPAN("cpu_op", "a", "[TP00-PP00] 1", 1, 1, 2, "")),
    "rank 0\nop a on 1/1: 1+2\nrank 1\nop b on 2/1: 1+2\nrank 2\nop c on 3/1: 1+2\n");
}

Test(dialects, other_args_named_rank_split_nothing) {
  expect_text(listed((TraceNeeds){0},
      SPAN("user_annotation", "lora", 1, 1, 1, 2, "'rank':8")
      SPAN("user_annotation", "lora", 1, 1, 3, 2, "'rank':16")
      SPAN("cpu_op", "a", 1, 1, 5, 2, "'Rank':1")),
    "annotation lora on 1/1: 1+2\nannotation lora on 1/1: 3+2\nop a on 1/1: 5+2\n");
  expect_text(listed((TraceNeeds){0},
      SPAN("", "hit", 1, 1, 1, 2, "'rank':1") SPAN("", "hit", 1, 1, 3, 2, "'rank':2")),
    "op hit on 1/1: 1+2\nop hit on 1/1: 3+2\n");
}
// clang-format on

Test(dialects, jaxs_cap_on_events_is_a_loss, .timeout = 300) {
  const char *trace =
      "(echo '[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"/host:CPU\"}},"
      "{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":1},'; { yes '{\"ph\":\"i\",\"ts\":1},' || true; } | "
      "head -";
  expect_code(run("%s999999; echo '{}]') | tracecsv", trace), 3, "million events");
  expect_text(run("%s1000100; echo '{}]') | tracecsv", trace).err, "");
}

Test(dialects, the_gpu_is_the_one_that_did_most_of_the_work) {
  write_file(
      "t.json",
      "{\"deviceProperties\": [{\"id\": 0, \"name\": \"Tesla T4\"}, {\"id\": 1, \"name\": \"NVIDIA H200\"}],"
      "\"traceEvents\": ["
      "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"a\",\"pid\":0,\"tid\":7,\"ts\":1,\"dur\":1},"
      "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"b\",\"pid\":1,\"tid\":7,\"ts\":1,\"dur\":9}]}");
  expect_holds(OUTPUT("tracecsv baseline t.json"), "about,hardware,,NVIDIA H200");
}
