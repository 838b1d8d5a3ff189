// traceprof: a profiler for C programs, whose traces PyTorch's tools and tracecsv open.
//
// A process has one profiler at a time. One thread starts, steps and stops it; any thread may record. A span
// is kept if it starts and ends while a cycle is being recorded. docs/profiler.md has an example.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A source of device events. All of its functions may be NULL.
typedef struct {
  void (*start)(void *context); // when a cycle starts to warm up, or else to record
  void (*stop)(void *context);  // must wait for the device, and hand over all its events before it returns
  void (*enter_op)(void *context, uint64_t external_id);
  void (*leave_op)(void *context);
  const char *properties; // the JSON array for "deviceProperties"
  void *context;
} TraceprofDevice;

typedef struct {
  // Each cycle skips `wait` steps, runs `warmup` more unrecorded, records `active` and writes a trace; there
  // are `repeat` cycles, or any number if that is 0. With `active` 0, all from start to stop is one trace.
  unsigned wait, warmup, active, repeat;
  bool shapes, memory, stacks;
  const char *folder; // made if it is missing; NULL for the current one
  bool gzip;
  void (*on_trace_ready)(const char *path, void *context);
  void *context;
  TraceprofDevice device;
} TraceprofOptions;

// These return false on failure, which traceprof_error describes. The options' strings must last until stop.
bool traceprof_start(const TraceprofOptions *options);
bool traceprof_step(void);
bool traceprof_stop(void);
const char *traceprof_error(void);

// A place in the source. It must be static.
typedef struct {
  const char *file, *function;
  int line;
} TraceprofSite;

#define TRACEPROF_HERE                                                          \
  (__extension__({                                                              \
    static const TraceprofSite traceprof_site = {__FILE__, __func__, __LINE__}; \
    &traceprof_site;                                                            \
  }))

// An open span. End it on the thread that began it.
typedef struct {
  uint64_t start; // 0 if nothing is being recorded
  uint64_t id;
  const void *subject;
} TraceprofSpan;

// One input of an op.
typedef struct {
  const char *type; // static: "float", "c10::Half", "Scalar", "ScalarList", or "" for none
  enum { TRACEPROF_TENSOR, TRACEPROF_INTEGERS, TRACEPROF_FLAGS, TRACEPROF_NUMBER } form;
  unsigned count;        // of `values`: a tensor's sizes, or a list
  const int64_t *values; // for a "Scalar" integer or flag, one
  double number;
} TraceprofInput;

typedef struct {
  const TraceprofInput *inputs;
  unsigned input_count;
  // Above 0 for an op that has a backward op, which gives the same number: that ties the two together.
  int64_t sequence;
  bool is_backward;
} TraceprofOp;

enum { TRACEPROF_SPANS = 1, TRACEPROF_SHAPES = 2, TRACEPROF_MEMORY = 4, TRACEPROF_STACKS = 8 };

// What follows up to the inline functions is their implementation.
extern unsigned traceprof_recording;
TraceprofSpan traceprof_open(const void *subject, unsigned what, bool is_op);
void traceprof_close_scope(TraceprofSpan span);
void traceprof_close_op(TraceprofSpan span, const TraceprofOp *op);
void traceprof_close_frame(TraceprofSpan span, int module_number);

static inline bool traceprof_records(unsigned what) {
  return __builtin_expect((__atomic_load_n(&traceprof_recording, __ATOMIC_ACQUIRE) & what) != 0, 0);
}

static inline TraceprofSpan traceprof_open_if(const void *subject, unsigned what, bool is_op) {
  TraceprofSpan none = {0, 0, NULL};
  return traceprof_records(what) ? traceprof_open(subject, what, is_op) : none;
}

// A named scope, like PyTorch's record_function. The label must last until the scope ends.
static inline TraceprofSpan traceprof_begin(const char *label) {
  return traceprof_open_if(label, TRACEPROF_SPANS, false);
}

static inline void traceprof_end(const TraceprofSpan *span) {
  if (span->start)
    traceprof_close_scope(*span);
}

// An op such as "aten::addmm". The name must be static; `op` may be NULL.
static inline TraceprofSpan traceprof_begin_op(const char *name) {
  return traceprof_open_if(name, TRACEPROF_SPANS, true);
}

static inline void traceprof_end_op(const TraceprofSpan *span, const TraceprofOp *op) {
  if (span->start)
    traceprof_close_op(*span, op);
}

// A frame of the stack: a line of source, or the module CLASS_NUMBER, whose class name must be static.
static inline TraceprofSpan traceprof_begin_line(const TraceprofSite *site) {
  return traceprof_open_if(site, TRACEPROF_STACKS, false);
}

static inline void traceprof_end_line(const TraceprofSpan *span) {
  if (span->start)
    traceprof_close_frame(*span, -1);
}

static inline TraceprofSpan traceprof_begin_module(const char *class_name) {
  return traceprof_open_if(class_name, TRACEPROF_STACKS, false);
}

static inline void traceprof_end_module(const TraceprofSpan *span, int number) {
  if (span->start)
    traceprof_close_frame(*span, number);
}

#define TRACEPROF_JOIN_(a, b) a##b
#define TRACEPROF_JOIN(a, b) TRACEPROF_JOIN_(a, b)
// These two last until the end of the enclosing block.
#define TRACEPROF_SCOPE(label)                                                        \
  __attribute__((cleanup(traceprof_end), unused)) const TraceprofSpan TRACEPROF_JOIN( \
      traceprof_, __COUNTER__) = traceprof_begin(label)
#define TRACEPROF_FRAME()                                                                  \
  __attribute__((cleanup(traceprof_end_line), unused)) const TraceprofSpan TRACEPROF_JOIN( \
      traceprof_, __COUNTER__) = traceprof_begin_line(TRACEPROF_HERE)

// An allocation, or with negative `bytes` a free. The totals are those after it.
typedef struct {
  const void *address;
  int64_t bytes, total_allocated, total_reserved;
  int device; // -1 for the CPU
} TraceprofAllocation;

void traceprof_add_allocation(const TraceprofAllocation *allocation);

static inline void traceprof_allocation(TraceprofAllocation allocation) {
  if (traceprof_records(TRACEPROF_MEMORY))
    traceprof_add_allocation(&allocation);
}

// For a TraceprofDevice.

// The profiler's clock, in ticks of its own.
uint64_t traceprof_clock(void);

typedef struct {
  const char *category; // static: "kernel", "gpu_memcpy", "gpu_memset", "cuda_runtime" or "cuda_driver"
  const char *name;
  uint64_t start, end; // by traceprof_clock
  int device;          // -1 for a runtime or driver call
  int64_t thread;      // a call's system thread id, or the device's stream
  uint64_t correlation, external_id;
  const char *more_args; // JSON members such as "\"bytes\": 4", or NULL
} TraceprofDeviceEvent;

// From any thread; the text is copied. Events that ended before the cycle's recording began are left out.
void traceprof_add_device_event(const TraceprofDeviceEvent *event);
// Makes the trace's step or stop fail, since a trace that lacks events would mislead.
void traceprof_add_dropped(size_t count);

#ifdef __cplusplus
}
#endif
