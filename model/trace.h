// One profiler trace in memory: tables of events with interned names and integer nanoseconds.
#pragma once

#include "base/pool.h"
#include "model/defect.h"
#include "model/events.h"

// What a reader keeps beyond spans. The rest is skipped, which is much of its speed.
typedef struct {
  bool frames, flows, memory; // `memory` brings the failed allocations too
  bool syncs, overheads, comm_calls;
  uint64_t args; // ARG_BITs
  const char *custom_args[ARG_LIMIT - ARG_FIRST_CUSTOM];
  size_t custom_arg_count;
} TraceNeeds;

typedef struct {
  uint32_t pid, tid; // in `Trace.thread_labels`
} Thread;

// Profiler options that slow the program down, so that traces compare only if they agree.
typedef enum {
  SETTING_SHAPES = 1,
  SETTING_MEMORY = 2,
  SETTING_STACKS = 4,
} Setting;

enum { SETTING_COUNT = 3 };
// PyTorch's argument for each bit.
extern const char *const SETTING_NAMES[SETTING_COUNT];
// Appends their names, or "none".
void add_setting_names(Buffer *out, unsigned settings);

typedef struct {
  uint32_t name, description; // as in ARG_GROUP, and such as "default_pg"
  int64_t size;               // or BLANK
  Vec(int64_t) ranks;         // PyTorch may list none for a group of all ranks
} ProcessGroup;

// What a profiler says of one of the machine's devices, whether it was used or not.
typedef struct {
  int64_t number;                  // the pid of its work
  int64_t memory, multiprocessors; // or BLANK
  uint32_t name;
} DeviceDescription;

enum { TRACE_TABLE_COUNT = 11 };

typedef struct {
  Pool strings;       // id 0 is the empty string
  Pool thread_labels; // the text of pids and tids, and their names
  Pool threads;       // of Thread
  Pool named_lanes;   // of Thread, with a tid of NONE for a process
  Vec(uint32_t) lane_names;

  union {
    struct {
      // These are sorted for nesting.
      Events host;       // ops, annotations and runtime calls
      Events frames;     // Python calls
      Events memory;     // allocations and frees
      Events comm_calls; // the ops named record_param_comms once more, with the args of their collective
      // These are sorted by start.
      Events device;             // kernels, copies and memsets
      Events other;              // spans that take no part in nesting, such as those of an unknown category
      Events failed_allocations; // with the args of an allocation
      Events syncs;              // the device's records of waits, with the correlation of their runtime call
      Events overheads;          // of the profiler or the driver, such as "Command Buffer Full"
      // The ends of the flows from forward to backward ops, as they came.
      Events flow_starts, flow_ends;
    };
    Events tables[TRACE_TABLE_COUNT];
  };

  int64_t start, end; // of the host, device and other spans
  int64_t base_time;  // what to add to a stamp for nanoseconds since 1970, or 0 if the file does not say
  int64_t rank, world_size; // or BLANK
  Vec(ProcessGroup) groups;
  Vec(DeviceDescription) devices;         // the builder chooses among them for the next three
  int64_t device_memory, multiprocessors; // of the device that did most of the work; or BLANK
  uint32_t device_name;                   // this and the next two are 0 if unknown
  uint32_t host_name;
  uint32_t backend; // such as "nccl" or "gloo"
  uint32_t member;  // its path within an archive, or 0
  unsigned settings;
  bool is_pytorch;      // or of a profiler that also tells annotations from ops
  bool has_schema;      // its metadata has PyTorch's schemaVersion
  bool is_merged;       // it is one rank of a file that holds several
  bool has_final_kinds; // no kernel is to be taken for a copy by its name
  Defects defects;
} Trace;

void trace_init(Trace *trace);
void trace_free(Trace *trace);
// Finds `start` and `end` anew, after events have moved.
void trace_measure_again(Trace *trace);

static inline const char *trace_text(const Trace *trace, uint32_t id) {
  return pool_text(&trace->strings, id);
}

// The value of a text arg, or NULL.
static inline const char *trace_arg_text(const Trace *trace, const Events *events, Arg arg, size_t row) {
  int64_t id = events_arg(events, arg, row);
  return id == BLANK ? NULL : trace_text(trace, (uint32_t)id);
}

static inline Thread trace_thread(const Trace *trace, uint32_t thread) {
  return *(const Thread *)pool_key(&trace->threads, thread);
}

static inline const char *trace_pid(const Trace *trace, uint32_t thread) {
  return pool_text(&trace->thread_labels, trace_thread(trace, thread).pid);
}

static inline const char *trace_tid(const Trace *trace, uint32_t thread) {
  return pool_text(&trace->thread_labels, trace_thread(trace, thread).tid);
}

// The names that the profiler gave a thread and its process, or "".
const char *trace_process_name(const Trace *trace, uint32_t thread);
const char *trace_thread_name(const Trace *trace, uint32_t thread);
// The row of `comm_calls` that repeats a row of `host`, or NONE.
uint32_t trace_comm_call(const Trace *trace, size_t host_row);

static inline bool trace_has_work(const Trace *trace) {
  return trace->host.count + trace->device.count + trace->other.count > 0;
}

// The row that all steps of PyTorch's profiler share.
#define STEP_ROW "ProfilerStep*"
// N for "ProfilerStep#N", else BLANK.
int64_t profiler_step_number(const char *name);
