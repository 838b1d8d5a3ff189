// The CUDA runtime: memory, one stream, events and graphs.
#include "base/text.h"
#include "tests/cuda/emulator/emulator.h"
#include "workloads/engine/profiler/traceprof.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { QUEUE_LENGTH = 1024, MEMORY_BYTES = 1 << 30 };

typedef struct {
  CUpti_ActivityKind kind;
  uint32_t correlation;
  Work *work;
  void *arguments;
  size_t bytes;
  const char *name;
} Task;

typedef Vec(Task) Tasks;

static Tasks queue, *captured;

static void push_copy(Tasks *tasks, Task task) {
  task.arguments = memcpy(NEW_ARRAY(char, task.bytes), task.arguments, task.bytes);
  vec_push(tasks, task);
}

static cudaError_t drain(void) {
  RULE(!captured);
  vec_each (task, &queue) {
    uint64_t start = traceprof_clock();
    task->work(task->arguments);
    record_work(task->kind, task->name, task->correlation, start, traceprof_clock());
    free(task->arguments);
  }
  queue.count = 0;
  return cudaSuccess;
}

void enqueue(const char *call, CUpti_ActivityKind kind, Work *work, const void *arguments, size_t bytes) {
  if (!captured && queue.count >= QUEUE_LENGTH)
    drain();
  push_copy(captured ? captured : &queue,
            (Task){kind, record_call(call), work, (void *)arguments, bytes, "library_kernel"});
}

void name_last_kernel(const char *name) {
  vec_last(captured ? captured : &queue).name = name;
}

void enqueue_own(const void *kernel, Work *work, const void *arguments, size_t bytes) {
  Dl_info symbol;
  RULE(dladdr(kernel, &symbol) && symbol.dli_sname &&
       strstr(symbol.dli_sname, "Job")); // as the sanitizers' filter needs
  enqueue("cudaLaunchKernel_v7000", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, work, arguments, bytes);
  name_last_kernel(symbol.dli_sname);
}

const char *cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess ? "no error" : "an emulated error";
}

cudaError_t cudaGetLastError(void) {
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
  *prop = (struct cudaDeviceProp){"emulator", .totalGlobalMem = MEMORY_BYTES, .major = 8,
                                  .multiProcessorCount = 1};
  return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

// This makes the context, which fails if another process holds an exclusive GPU.
cudaError_t cudaSetDevice(int device) {
  return getenv("EMULATOR_IS_TAKEN") ? cudaErrorDevicesUnavailable
         : device == 0               ? cudaSuccess
                                     : cudaErrorInvalidDevice;
}

// A block starts as NaNs. It ends at a page that faults, and its first page starts with its length.
cudaError_t cudaMalloc(void **devPtr, size_t size) {
  RULE(!captured);
  if (size > MEMORY_BYTES)
    return cudaErrorMemoryAllocation;
  size_t page = (size_t)getpagesize(), length = (size + sizeof length + page - 1) / page * page + page;
  char *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  RULE(pages != MAP_FAILED && mprotect(pages + length - page, page, PROT_NONE) == 0);
  *(size_t *)pages = length;
  *devPtr = memset(pages + length - page - size, 0xFF, size);
  return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr) {
  char *before = (char *)devPtr - sizeof(size_t), *pages = before - (uintptr_t)before % (size_t)getpagesize();
  RULE(!captured && munmap(pages, *(size_t *)pages) == 0);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
  *ptr = NEW_ARRAY(char, size);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr) {
  free(ptr);
  return cudaSuccess;
}

typedef struct {
  void *to;
  const void *from; // NULL to fill
  int value;
  size_t bytes;
} Transfer;

static void transfer(void *arguments) {
  const Transfer *self = arguments;
  if (self->from)
    memcpy(self->to, self->from, self->bytes);
  else
    memset(self->to, self->value, self->bytes);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  RULE(!captured); // a graph would keep the host's address, and not its values
  enqueue("cudaMemcpyAsync_v3020", CUPTI_ACTIVITY_KIND_MEMCPY, transfer, &(Transfer){dst, src, 0, count},
          sizeof(Transfer));
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
  enqueue("cudaMemsetAsync_v3020", CUPTI_ACTIVITY_KIND_MEMSET, transfer,
          &(Transfer){devPtr, NULL, value, count}, sizeof(Transfer));
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
  *pStream = (cudaStream_t)&queue;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return drain();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  record_call("cudaStreamSynchronize_v3020");
  return drain();
}

cudaError_t cudaDeviceSynchronize(void) {
  record_call("cudaDeviceSynchronize_v3020");
  return drain();
}

struct CUevent_st {
  bool is_pending;
  struct timespec time;
};

static void reach_event(void *arguments) {
  cudaEvent_t event = *(cudaEvent_t *)arguments;
  event->is_pending = false;
  clock_gettime(CLOCK_MONOTONIC, &event->time);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  *event = NEW_ZEROED(struct CUevent_st, 1);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  RULE(!event->is_pending);
  free(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  enqueue("cudaEventRecord_v3020", CUPTI_ACTIVITY_KIND_INVALID, reach_event, &event, sizeof event);
  event->is_pending = true;
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return event->is_pending ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  record_call("cudaEventSynchronize_v3020");
  return drain();
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
  *ms = (float)(end->time.tv_sec - start->time.tv_sec) * 1e3F +
        (float)(end->time.tv_nsec - start->time.tv_nsec) / 1e6F;
  return start->is_pending || end->is_pending ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  RULE(!captured);
  record_call("cudaStreamBeginCapture_v10000");
  captured = NEW_ZEROED(Tasks, 1);
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
  RULE(captured);
  record_call("cudaStreamEndCapture_v10000");
  *pGraph = (cudaGraph_t)captured;
  captured = NULL;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  Tasks *copy = NEW_ZEROED(Tasks, 1);
  vec_each (task, (Tasks *)graph)
    push_copy(copy, *task);
  *pGraphExec = (cudaGraphExec_t)copy;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  uint32_t correlation = record_call("cudaGraphLaunch_v10000");
  vec_each (task, (Tasks *)graphExec) {
    task->correlation = correlation;
    push_copy(&queue, *task);
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  vec_each (task, (Tasks *)graph)
    free(task->arguments);
  vec_free((Tasks *)graph);
  free(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return cudaGraphDestroy((cudaGraph_t)graphExec);
}

// The linker sends dlopen here. NVIDIA's libraries are then found in the program itself.
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_dlopen(const char *file, int mode);

void *__wrap_dlopen(const char *file, int mode) {
  return __real_dlopen(file && starts_with(file, "libcu") ? NULL : file, mode);
}
// NOLINTEND(bugprone-reserved-identifier)
