// CUPTI's records, made by hand, on their way into a trace.
#include "tests/support/shell.h"
#include "workloads/engine/cuda/activity_events.h"
#include "workloads/engine/profiler/traceprof.h"

#include <jansson.h>

enum { LAUNCH, DRIVER_LAUNCH, DRIVER_QUERY, COPY, LAST_ERROR, BEGIN_CAPTURE, END_CAPTURE, GRAPH_LAUNCH };

static const char *name_of_call(const CUpti_ActivityAPI *call) {
  static const char *const NAMES[] = {"cudaLaunchKernel_v7000",      "cuLaunchKernelEx",
                                      "cuFuncGetAttribute",          "cudaMemcpyAsync_ptsz_v7000",
                                      "cudaGetLastError_v3020",      "cudaStreamBeginCapture_v10000",
                                      "cudaStreamEndCapture_v10000", "cudaGraphLaunch_v10000"};
  return NAMES[call->cbid];
}

static ActivityRecords records;
static json_t *events;

// Each record starts after the one before.
#define ADD(Type, ...) \
  vec_push(&records, memcpy(keep(NEW_ARRAY(Type, 1)), &(Type){__VA_ARGS__}, sizeof(Type)))
#define TIMED(Type, kind, id, ...)                                                               \
  do {                                                                                           \
    uint64_t start = traceprof_clock();                                                          \
    ADD(Type, CUPTI_ACTIVITY_KIND_##kind, .start = start, .end = start + 1, .correlationId = id, \
        __VA_ARGS__);                                                                            \
  } while (0)
#define CALL(kind, id, name) TIMED(CUpti_ActivityAPI, kind, id, .cbid = (name), .threadId = 42)
#define KERNEL(id, ...) TIMED(CUpti_ActivityKernel10, CONCURRENT_KERNEL, id, .streamId = 7, __VA_ARGS__)

static void hand_over(void *context) {
  add_activity_events(&records, name_of_call);
}

static void read_events(const char *path, void *context) {
  events = json_object_get(json_load_file(path, 0, NULL), "traceEvents");
  cr_assert(events);
}

static void start(void) {
  OUTPUT("true"); // enters the test's own folder
  cr_assert(traceprof_start(&(TraceprofOptions){.on_trace_ready = read_events, .device.stop = hand_over}));
}

// A line for each CUDA event: its category, name, thread or stream, and arguments.
static const char *finish(void) {
  cr_assert(traceprof_stop(), "%s", traceprof_error());
  Buffer lines = {0};
  for (size_t i = 0; i < json_array_size(events); i++) {
    const char *category, *name;
    int thread;
    json_t *args;
    if (json_unpack(json_array_get(events, i), "{ss ss si so}", "cat", &category, "name", &name, "tid",
                    &thread, "args", &args) == 0)
      buffer_printf(&lines, "%s|%s|%d|%s\n", category, name, thread,
                    (char *)keep(json_dumps(args, JSON_COMPACT)));
  }
  for (size_t i = 0; i < lines.count; i++)
    lines.items[i] = lines.items[i] == '"' ? '\'' : lines.items[i];
  return keep((char *)buffer_text(&lines));
}

TestSuite(activity, .init = start);

Test(activity, a_kernel_that_arrives_first_still_joins_its_op) {
  KERNEL(5, .name = "_Z10sum_kernelIfEv6SumJob", .gridX = 4, .gridY = 2, .gridZ = 1, .blockX = 32,
         .blockY = 8, .blockZ = 1, .registersPerThread = 20, .staticSharedMemory = 128,
         .dynamicSharedMemory = 64);
  ADD(CUpti_ActivityExternalCorrelation, CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
      CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, 99, 5);
  CALL(RUNTIME, 5, LAUNCH);
  expect_text(
      finish(),
      "kernel|void sum_kernel<float>(SumJob)|7|{'External id':99,'correlation':5,'device':0,'stream':7,"
      "'registers per thread':20,'shared memory':192,'grid':[4,2,1],'block':[32,8,1]}\n"
      "cuda_runtime|cudaLaunchKernel|42|{'External id':99,'correlation':5,'cbid':0}\n");
}

Test(activity, copies_and_memsets_have_pytorchs_names) {
  CALL(RUNTIME, 1, COPY);
  TIMED(CUpti_ActivityMemcpy6, MEMCPY, 1, .bytes = 4096, .deviceId = 1,
        .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
        .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE);
  TIMED(CUpti_ActivityMemcpy6, MEMCPY, 2, .copyKind = 200, .srcKind = 200);
  TIMED(CUpti_ActivityMemset4, MEMSET, 3, .bytes = 8, .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE);
  expect_text(
      finish(),
      "cuda_runtime|cudaMemcpyAsync|42|{'External id':0,'correlation':1,'cbid':3}\n"
      "gpu_memcpy|Memcpy HtoD (Pinned -> Device)|0|{'External "
      "id':0,'correlation':1,'device':1,'stream':0,'bytes':4096}\n"
      "gpu_memcpy|Memcpy Unknown (Unknown -> Unknown)|0|{'External "
      "id':0,'correlation':2,'device':0,'stream':0,'bytes':0}\n"
      "gpu_memset|Memset (Device)|0|{'External id':0,'correlation':3,'device':0,'stream':0,'bytes':8}\n");
}

Test(activity, a_driver_call_shows_only_if_it_is_the_launch) {
  CALL(DRIVER, 1, DRIVER_QUERY);
  CALL(RUNTIME, 2, LAST_ERROR);
  CALL(DRIVER, 3, DRIVER_LAUNCH);
  KERNEL(3, .name = "f");
  CALL(RUNTIME, 4, LAUNCH);
  CALL(DRIVER, 4, DRIVER_LAUNCH);
  KERNEL(4, .name = "_Znonsense");
  write_file("events", finish());
  expect_text(OUTPUT("cut -d'|' -f1,2 events"),
              "cuda_driver|cuLaunchKernelEx\nkernel|f\ncuda_runtime|cudaLaunchKernel\nkernel|_Znonsense\n");
}

Test(activity, a_capture_with_no_ops_is_left_out) {
  CALL(RUNTIME, 1, BEGIN_CAPTURE);
  CALL(RUNTIME, 2, LAUNCH);
  CALL(RUNTIME, 3, END_CAPTURE);
  CALL(RUNTIME, 4, GRAPH_LAUNCH);
  KERNEL(4, .name = "first");
  KERNEL(4, .name = "second");
  write_file("events", finish());
  expect_text(OUTPUT("cut -d'|' -f2 events"), "cudaGraphLaunch\nfirst\nsecond\n");
}

Test(activity, a_capture_with_ops_keeps_each_launch_once) {
  CALL(RUNTIME, 1, BEGIN_CAPTURE);
  CALL(DRIVER, 2, DRIVER_QUERY);
  CALL(DRIVER, 3, DRIVER_LAUNCH);
  CALL(RUNTIME, 4, LAUNCH);
  CALL(DRIVER, 4, DRIVER_LAUNCH);
  CALL(RUNTIME, 5, END_CAPTURE);
  CALL(DRIVER, 6, DRIVER_LAUNCH);
  ADD(CUpti_ActivityExternalCorrelation, CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
      CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, 99, 3);
  write_file("events", finish());
  expect_text(OUTPUT("cut -d'|' -f2 events"),
              "cudaStreamBeginCapture\ncuLaunchKernelEx\ncudaLaunchKernel\ncudaStreamEndCapture\n");
}

Test(activity, a_device_clock_that_lags_loses_no_kernel) {
  enum { LAG = 100000000 }; // ticks, which reach back before the trace
  for (uint32_t id = 1; id <= 2; id++) {
    CALL(RUNTIME, id, LAUNCH);
    uint64_t start = traceprof_clock() - LAG;
    ADD(CUpti_ActivityKernel10, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .start = start, .end = start + 1,
        .correlationId = id, .name = "early");
  }
  write_file("events", finish());
  expect_text(OUTPUT("cut -d'|' -f2 events"), "cudaLaunchKernel\nearly\ncudaLaunchKernel\nearly\n");
}

Test(activity, a_kernel_without_times_fails_the_trace) {
  ADD(CUpti_ActivityKernel10, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = "untimed");
  cr_expect_not(traceprof_stop());
  expect_holds(traceprof_error(), "1 records were dropped");
}
