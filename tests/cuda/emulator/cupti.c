// CUPTI's activity API. With EMULATOR_DENIES_CUPTI in the environment, it refuses to record kernels.
#include "base/pool.h"
#include "tests/cuda/emulator/emulator.h"

#include <unistd.h>

enum { RECORDS_IN_BUFFER = 100 }; // few, so that a trace takes several

typedef union {
  CUpti_Activity any;
  CUpti_ActivityAPI call;
  CUpti_ActivityExternalCorrelation link;
  CUpti_ActivityKernel10 kernel;
  CUpti_ActivityMemcpy6 copy;
  CUpti_ActivityMemset4 fill;
} Record;

static bool is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_TimestampCallbackFunc now;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static uint8_t *lent;
static size_t lent_bytes, used_bytes;
static Pool call_names; // by callback id
static Vec(uint64_t) external_ids;

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  if (lent)
    complete(NULL, 0, lent, lent_bytes, used_bytes);
  lent = NULL;
  used_bytes = 0;
  return CUPTI_SUCCESS;
}

static void add(Record record) {
  if (!is_enabled[record.any.kind])
    return;
  if (!lent)
    request(&lent, &lent_bytes, &(size_t){0});
  RULE(lent && (uintptr_t)lent % 8 == 0 && used_bytes + sizeof record <= lent_bytes);
  memcpy(lent + used_bytes, &record, sizeof record);
  if ((used_bytes += sizeof record) == RECORDS_IN_BUFFER * sizeof record)
    cuptiActivityFlushAll(0);
}

uint32_t record_call(const char *name) {
  static uint32_t correlation;
  correlation++;
  if (external_ids.count > 0)
    add((Record){.link = {CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION, CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0,
                          vec_last(&external_ids), correlation}});
  CUpti_ActivityKind kind =
      starts_with(name, "cuda") ? CUPTI_ACTIVITY_KIND_RUNTIME : CUPTI_ACTIVITY_KIND_DRIVER;
  uint64_t start = now ? now() : 0;
  add((Record){.call = {kind, pool_intern_text(&call_names, name), start, start + 1,
                        .threadId = (uint32_t)gettid(), .correlationId = correlation}});
  return correlation;
}

void record_work(CUpti_ActivityKind kind, const char *name, uint32_t correlation, uint64_t start,
                 uint64_t end) {
#define WORK kind, .start = start, .end = end, .streamId = 7, .correlationId = correlation
  add(kind == CUPTI_ACTIVITY_KIND_MEMCPY   ? (Record){.copy = {WORK}}
      : kind == CUPTI_ACTIVITY_KIND_MEMSET ? (Record){.fill = {WORK}}
                                           : (Record){.kernel = {WORK, .name = name}});
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str) {
  *str = "an emulated error";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
  *name = pool_text(&call_names, cbid);
  return starts_with(*name, "cuda") == (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
             ? CUPTI_SUCCESS
             : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
  return type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_SUPPORTED;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp) {
  now = funcTimestamp;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
  request = funcBufferRequested;
  complete = funcBufferCompleted;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  RULE(now && request && complete);
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && getenv("EMULATOR_DENIES_CUPTI"))
    return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  is_enabled[kind] = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  is_enabled[kind] = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
  uint8_t *next = *record ? (uint8_t *)*record + sizeof(Record) : buffer;
  *record = (CUpti_Activity *)next;
  return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityPushExternalCorrelationId(CUpti_ExternalCorrelationKind kind, uint64_t id) {
  vec_push(&external_ids, id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityPopExternalCorrelationId(CUpti_ExternalCorrelationKind kind, uint64_t *lastId) {
  if (external_ids.count == 0)
    return CUPTI_ERROR_QUEUE_EMPTY;
  *lastId = external_ids.items[--external_ids.count];
  return CUPTI_SUCCESS;
}
