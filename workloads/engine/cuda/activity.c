#include "workloads/engine/cuda/activity.h"

#include "workloads/engine/cuda/activity_events.h"
#include "workloads/engine/cuda/gpu.h"
#include "workloads/engine/cuda/library.h"

#include <pthread.h>
#include <stdio.h>

// clang-format off
#define FUNCTIONS(F) \
  F(cuptiGetResultString) F(cuptiGetCallbackName) F(cuptiSetThreadIdType) \
  F(cuptiActivityRegisterTimestampCallback) F(cuptiActivityRegisterCallbacks) \
  F(cuptiActivityEnable) F(cuptiActivityDisable) F(cuptiActivityFlushAll) \
  F(cuptiActivityGetNextRecord) F(cuptiActivityGetNumDroppedRecords) \
  F(cuptiActivityPushExternalCorrelationId) F(cuptiActivityPopExternalCorrelationId)
// clang-format on
LIBRARY(FUNCTIONS)

enum { BUFFER_BYTES = 4 << 20 };

// cuBLASLt and cuDNN launch through the driver, and their kernels would join nothing without its calls.
static const CUpti_ActivityKind KINDS[] = {
    CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,  CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION};

typedef struct {
  uint8_t *bytes;
  size_t length;
} Filled;

typedef Vec(Filled) FilledBuffers;

// A process has one CUPTI, whose callbacks take no context and may run on a thread of its own.
static enum { UNTRIED, USABLE, UNUSABLE } state;
static size_t enabled_kinds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FilledBuffers filled;

static bool succeeded(CUptiResult result, const char *call, Error *error) {
  const char *text;
  if (result == CUPTI_SUCCESS)
    return true;
  return fail(error, "CUPTI: %s, in %s",
              api.cuptiGetResultString(result, &text) == CUPTI_SUCCESS ? text : "unknown error", call);
}

static void check_cupti(CUptiResult result, const char *call) {
  Error error;
  if (!succeeded(result, call, &error))
    engine_fail("%s", error.message);
}

#define TRY(call, error) succeeded(api.call, #call, error)
#define CUPTI(call) check_cupti(api.call, #call)

// Without a buffer, CUPTI drops records and counts them.
static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0; // as many as fit
}

// A kernel's record can come before its launch's, so none is read until all are in.
static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t length) {
  (void)context, (void)stream, (void)size;
  pthread_mutex_lock(&lock);
  vec_push(&filled, (Filled){buffer, length});
  pthread_mutex_unlock(&lock);
}

// This must come before any kind is enabled.
static bool connect_to_cupti(Error *error) {
  return load_api("libcupti.so.13", error) &&
         TRY(cuptiActivityRegisterTimestampCallback(traceprof_clock), error) &&
         TRY(cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), error) &&
         TRY(cuptiActivityRegisterCallbacks(lend_buffer, take_buffer), error);
}

static void disable_kinds(void) {
  while (enabled_kinds > 0)
    CUPTI(cuptiActivityDisable(KINDS[--enabled_kinds]));
}

static void start(void *context) {
  (void)context;
  if (state == UNUSABLE)
    return;
  Error error;
  bool is_usable = state == USABLE || connect_to_cupti(&error);
  while (is_usable && enabled_kinds < COUNT_OF(KINDS)) {
    is_usable = TRY(cuptiActivityEnable(KINDS[enabled_kinds]), &error);
    enabled_kinds += is_usable;
  }
  state = is_usable ? USABLE : UNUSABLE;
  if (!is_usable) {
    disable_kinds();
    fprintf(stderr, "note: the trace will have the host's side only, and no kernels: %s\n", error.message);
  }
}

static const char *name_of_call(const CUpti_ActivityAPI *call) {
  const char *name;
  bool is_runtime = call->kind == CUPTI_ACTIVITY_KIND_RUNTIME;
  CUptiResult result = api.cuptiGetCallbackName(
      is_runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, call->cbid, &name);
  return result == CUPTI_SUCCESS ? name : "unknown CUDA call"; // a driver can be newer than CUPTI
}

static void list_records(Filled buffer, ActivityRecords *records) {
  CUpti_Activity *record = NULL;
  CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED; // the usual end of a buffer
  while (buffer.length > 0 &&
         (result = api.cuptiActivityGetNextRecord(buffer.bytes, buffer.length, &record)) == CUPTI_SUCCESS)
    vec_push(records, record);
  if (result == CUPTI_ERROR_INVALID_KIND) // an unfinished record, which hides the rest
    traceprof_add_dropped(1);
  else if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
    check_cupti(result, "cuptiActivityGetNextRecord");
}

static void stop(void *context) {
  (void)context;
  CUDA(cudaDeviceSynchronize());
  if (state != USABLE)
    return;
  size_t dropped;
  disable_kinds();
  CUPTI(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  CUPTI(cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped));
  traceprof_add_dropped(dropped);

  pthread_mutex_lock(&lock);
  FilledBuffers buffers = filled;
  filled = (FilledBuffers){0};
  pthread_mutex_unlock(&lock);

  ActivityRecords records = {0};
  vec_each (buffer, &buffers)
    list_records(*buffer, &records);
  add_activity_events(&records, name_of_call);
  vec_each (buffer, &buffers)
    free(buffer->bytes);
  vec_free(&buffers);
  vec_free(&records);
}

static void enter_op(void *context, uint64_t external_id) {
  (void)context;
  if (state == USABLE)
    CUPTI(cuptiActivityPushExternalCorrelationId(CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, external_id));
}

static void leave_op(void *context) {
  (void)context;
  if (state == USABLE)
    CUPTI(cuptiActivityPopExternalCorrelationId(CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, &(uint64_t){0}));
}

TraceprofDevice activity_source(const char *properties) {
  return (TraceprofDevice){start, stop, enter_op, leave_op, properties, NULL};
}
