// What threads record, and the queues that carry it to the writer.
#pragma once

#include "workloads/engine/profiler/traceprof.h"

typedef enum { RECORD_SCOPE, RECORD_OP, RECORD_FRAME, RECORD_ALLOCATION, RECORD_DEVICE } RecordType;

// Each record starts with this, and is followed by its text or inputs.
typedef struct {
  uint32_t size, type;
  uint64_t start, end, id;
} Record;

typedef struct {
  Record head;
  const char *name;
  int64_t sequence;
  uint32_t input_count, is_backward;
} OpRecord;

// Followed by `count` values.
typedef struct {
  const char *type;
  uint32_t form, count;
} InputRecord;

typedef struct {
  Record head;
  const void *subject; // a TraceprofSite, or a module's class name
  uint64_t parent;
  int module_number; // negative for a line
} FrameRecord;

typedef struct {
  Record head;
  TraceprofAllocation allocation;
} AllocationRecord;

// Followed by its name and its further args.
typedef struct {
  Record head;
  const char *category;
  int64_t thread;
  uint64_t correlation;
  int device;
} DeviceRecord;

// Visits and removes every record finished so far, thread by thread. One thread at a time may call this.
void records_drain(void (*visit)(void *context, int64_t thread, const Record *record), void *context);
// Touches a large chunk ahead of need. That can take milliseconds, which would else count for some op.
void records_make_room(void);
// The number of records that were lost since the last call.
size_t records_take_dropped(void);
// Only while nothing is recorded.
void records_set_device(TraceprofDevice device);
