#include "workloads/engine/cuda/activity_events.h"

#include "base/pool.h"
#include "workloads/engine/profiler/traceprof.h"

// From the C++ runtime. NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *name, char *output, size_t *size, int *status);

// What the records with one correlation id say between them.
typedef struct {
  uint64_t external_id, launch_start; // 0 if there is none
  bool has_device_work, has_runtime_call;
} Correlation;

// From the start of cudaStreamBeginCapture to the end of cudaStreamEndCapture.
typedef struct {
  uint64_t start, end;
  bool has_ops;
} Capture;

typedef struct {
  CallNamer *name_of_call;
  Pool ids;
  Vec(Correlation) correlations; // one for each id
  Vec(Capture) captures;
  uint64_t clock_lag; // of the device
  Buffer name, args;
} Converter;

static Correlation *correlation_of(Converter *converter, uint64_t id) {
  uint32_t index = pool_intern(&converter->ids, &id, sizeof id);
  vec_extend(&converter->correlations, index + 1, (Correlation){0});
  return &converter->correlations.items[index];
}

// The three kinds of device work have these members in common, though not at the same places.
#define DEVICE_EVENT(kind, work)                                                                           \
  ((TraceprofDeviceEvent){kind, NULL, (work)->start, (work)->end, (int)(work)->deviceId, (work)->streamId, \
                          (work)->correlationId, 0, NULL})

// Where and when, without a name or arguments. The category is NULL if the record is no event.
static TraceprofDeviceEvent outline(const CUpti_Activity *record) {
  const CUpti_ActivityAPI *call = (const void *)record;
  switch (record->kind) {
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    return DEVICE_EVENT("kernel", (const CUpti_ActivityKernel10 *)record);
  case CUPTI_ACTIVITY_KIND_MEMCPY:
    return DEVICE_EVENT("gpu_memcpy", (const CUpti_ActivityMemcpy6 *)record);
  case CUPTI_ACTIVITY_KIND_MEMSET:
    return DEVICE_EVENT("gpu_memset", (const CUpti_ActivityMemset4 *)record);
  case CUPTI_ACTIVITY_KIND_RUNTIME:
  case CUPTI_ACTIVITY_KIND_DRIVER:
    return (TraceprofDeviceEvent){record->kind == CUPTI_ACTIVITY_KIND_RUNTIME ? "cuda_runtime"
                                                                              : "cuda_driver",
                                  .start = call->start,
                                  .end = call->end,
                                  .device = -1,
                                  .thread = call->threadId,
                                  .correlation = call->correlationId};
  default:
    return (TraceprofDeviceEvent){0};
  }
}

static bool is_call(const CUpti_Activity *record) {
  return record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER;
}

static void correlate(Converter *converter, const CUpti_Activity *record) {
  TraceprofDeviceEvent event = outline(record);
  const CUpti_ActivityExternalCorrelation *link = (const void *)record;
  if (event.category) {
    Correlation *correlation = correlation_of(converter, event.correlation);
    correlation->has_device_work |= event.device >= 0;
    correlation->has_runtime_call |= record->kind == CUPTI_ACTIVITY_KIND_RUNTIME;
    if (is_call(record) && (!correlation->launch_start || event.start < correlation->launch_start))
      correlation->launch_start = event.start;
  } else if (record->kind == CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION &&
             link->externalKind == CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0) {
    correlation_of(converter, link->correlationId)->external_id = link->externalId;
  }
}

static bool is_timed(TraceprofDeviceEvent event) {
  return event.start != CUPTI_TIMESTAMP_UNKNOWN && event.end >= event.start;
}

// CUPTI only interpolates the device's times, so work can seem to start before its launch, and even before
// the trace, which would lose it.
static void note_clock_lag(Converter *converter, const CUpti_Activity *record) {
  TraceprofDeviceEvent work = outline(record);
  if (!work.category || is_call(record) || !is_timed(work))
    return;
  uint64_t launch_start = correlation_of(converter, work.correlation)->launch_start;
  if (launch_start > work.start + converter->clock_lag)
    converter->clock_lag = launch_start - work.start;
}

// One thread captures, so these calls are in order.
static void note_capture(Converter *converter, const CUpti_ActivityAPI *call) {
  const char *name = converter->name_of_call(call);
  if (starts_with(name, "cudaStreamBeginCapture"))
    vec_push(&converter->captures, (Capture){call->start, UINT64_MAX, false});
  else if (starts_with(name, "cudaStreamEndCapture") && converter->captures.count > 0)
    vec_last(&converter->captures).end = call->end;
}

// NULL if the call is in none.
static Capture *capture_of(const Converter *converter, const CUpti_ActivityAPI *call) {
  vec_each (capture, &converter->captures)
    if (call->start >= capture->start && call->start < capture->end)
      return capture;
  return NULL;
}

static void note_op_in_capture(Converter *converter, const CUpti_ActivityAPI *call) {
  Capture *capture = capture_of(converter, call);
  if (capture && correlation_of(converter, call->correlationId)->external_id)
    capture->has_ops = true;
}

static void describe_kernel(Converter *converter, const CUpti_ActivityKernel10 *kernel) {
  const char *name = kernel->name ? kernel->name : "unknown kernel";
  // Without the test, a kernel named "f" would become "float".
  char *demangled = starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
  buffer_add(&converter->name, demangled ? demangled : name);
  free(demangled);
  buffer_printf(
      &converter->args,
      "\"registers per thread\": %d, \"shared memory\": %d, \"grid\": [%d, %d, %d], \"block\": [%d, %d, %d]",
      kernel->registersPerThread, kernel->staticSharedMemory + kernel->dynamicSharedMemory, kernel->gridX,
      kernel->gridY, kernel->gridZ, kernel->blockX, kernel->blockY, kernel->blockZ);
}

static const char *memory_name(unsigned kind) {
  static const char *const NAMES[] = {"Unknown", "Pageable", "Pinned",        "Device",
                                      "Array",   "Managed",  "Device Static", "Managed Static"};
  return NAMES[kind < COUNT_OF(NAMES) ? kind : 0];
}

static void describe_copy(Converter *converter, const CUpti_ActivityMemcpy6 *copy) {
  static const char *const DIRECTIONS[] = {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                                           "AtoD",    "DtoA", "DtoD", "HtoH", "PtoP"};
  buffer_printf(&converter->name, "Memcpy %s (%s -> %s)",
                DIRECTIONS[copy->copyKind < COUNT_OF(DIRECTIONS) ? copy->copyKind : 0],
                memory_name(copy->srcKind), memory_name(copy->dstKind));
  buffer_printf(&converter->args, "\"bytes\": %ju", (uintmax_t)copy->bytes);
}

static void describe_memset(Converter *converter, const CUpti_ActivityMemset4 *fill) {
  buffer_printf(&converter->name, "Memset (%s)", memory_name(fill->memoryKind));
  buffer_printf(&converter->args, "\"bytes\": %ju", (uintmax_t)fill->bytes);
}

// False for a call to leave out, such as those that libraries make by the dozen and that explain nothing.
static bool describe_call(Converter *converter, const CUpti_ActivityAPI *call, Correlation correlation) {
  const char *name = converter->name_of_call(call);
  size_t underscores = strspn(name, "_");
  buffer_append(&converter->name, name, underscores + strcspn(name + underscores, "_"));
  buffer_printf(&converter->args, "\"cbid\": %u", call->cbid);
  const Capture *capture = capture_of(converter, call);
  if (capture && !capture->has_ops) // it would explain no kernel
    return false;
  bool is_launch =
      correlation.has_device_work || (capture && contains_any(name, "cuLaunch|cuMemset|cuMemcpy"));
  if (call->kind == CUPTI_ACTIVITY_KIND_DRIVER)
    return is_launch && !correlation.has_runtime_call;
  return !contains_any(name, "cudaGetDevice_|cudaGetLastError|cudaPeekAtLastError");
}

static void convert(Converter *converter, const CUpti_Activity *record) {
  TraceprofDeviceEvent event = outline(record);
  if (!event.category)
    return;
  if (!is_call(record)) {
    if (!is_timed(event)) {
      traceprof_add_dropped(1);
      return;
    }
    event.start += converter->clock_lag;
    event.end += converter->clock_lag;
  }
  Correlation correlation = *correlation_of(converter, event.correlation);
  converter->name.count = converter->args.count = 0;
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
    describe_kernel(converter, (const void *)record);
  else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
    describe_copy(converter, (const void *)record);
  else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
    describe_memset(converter, (const void *)record);
  else if (!describe_call(converter, (const void *)record, correlation))
    return;
  event.name = buffer_text(&converter->name);
  event.more_args = buffer_text(&converter->args);
  event.external_id = correlation.external_id;
  traceprof_add_device_event(&event);
}

void add_activity_events(const ActivityRecords *records, CallNamer *name_of_call) {
  Converter converter = {.name_of_call = name_of_call};
  vec_each (record, records) {
    correlate(&converter, *record);
    if ((*record)->kind == CUPTI_ACTIVITY_KIND_RUNTIME)
      note_capture(&converter, (const void *)*record);
  }
  vec_each (record, records) {
    note_clock_lag(&converter, *record);
    if (is_call(*record))
      note_op_in_capture(&converter, (const void *)*record);
  }
  vec_each (record, records)
    convert(&converter, *record);
  pool_free(&converter.ids);
  vec_free(&converter.correlations);
  vec_free(&converter.captures);
  vec_free(&converter.name);
  vec_free(&converter.args);
}
