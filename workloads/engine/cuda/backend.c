// Opens the GPU, and gives the engine its memory and its graphs.
#include "workloads/engine/cuda/activity.h"
#include "workloads/engine/cuda/fused_attention.h"
#include "workloads/engine/cuda/primitives.h"
#include "workloads/engine/cuda/products.h"
#include "workloads/engine/cuda/staging.h"

static void synchronize(Backend *self) {
  CUDA(cudaStreamSynchronize(gpu_of(self)->stream));
}

static void *allocate(Backend *self, size_t bytes) {
  (void)self;
  void *data;
  return is_expected(cudaMalloc(&data, bytes), cudaErrorMemoryAllocation, "cudaMalloc") ? NULL : data;
}

static void release(Backend *self, void *data, size_t bytes) {
  (void)bytes;
  synchronize(self);
  CUDA(cudaFree(data));
}

static void download(Backend *self, void *host, const void *data, size_t bytes) {
  CUDA(cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, gpu_of(self)->stream));
  synchronize(self);
}

static void graph_begin(Backend *self) {
  CUDA(cudaStreamBeginCapture(gpu_of(self)->stream, cudaStreamCaptureModeThreadLocal));
}

static void *graph_end(Backend *self) {
  Gpu *gpu = gpu_of(self);
  cudaGraph_t captured;
  cudaGraphExec_t graph;
  CUDA(cudaStreamEndCapture(gpu->stream, &captured));
  CUDA(cudaGraphInstantiate(&graph, captured, 0));
  CUDA(cudaGraphDestroy(captured));
  vec_push(&gpu->graphs, graph);
  return graph;
}

static void graph_launch(Backend *self, void *graph) {
  CUDA(cudaGraphLaunch(graph, gpu_of(self)->stream));
}

static void free_description(Backend *self) {
  Gpu *gpu = gpu_of(self);
  vec_free(&gpu->name);
  vec_free(&gpu->properties);
  free(gpu);
}

static void close_gpu(Backend *self) {
  Gpu *gpu = gpu_of(self);
  synchronize(self);
  vec_each (graph, &gpu->graphs)
    CUDA(cudaGraphExecDestroy(*graph));
  fused_attention_close(gpu);
  products_close(gpu);
  staging_close(gpu);
  CUDA(cudaFree(gpu->workspace));
  CUDA(cudaFree(gpu->blocks_done));
  CUDA(cudaStreamDestroy(gpu->stream));
  vec_free(&gpu->graphs);
  free_description(self);
}

static bool find_device(struct cudaDeviceProp *device, Error *error) {
  cudaError_t status = cudaGetDeviceProperties(device, 0);
  // The runtime says the same of a missing driver as of an old one.
  if (status == cudaErrorInsufficientDriver)
    return fail(error, "no usable GPU: there is no NVIDIA driver, or it is too old for CUDA %d",
                CUDART_VERSION / 1000);
  if (status == cudaSuccess && device->major < 8)
    return fail(error, "no usable GPU: the %s has compute capability %d.%d, and the kernels need 8.0",
                device->name, device->major, device->minor);
  return status == cudaSuccess || fail(error, "no usable GPU: %s", cudaGetErrorString(status));
}

// With the members that PyTorch writes.
static const char *describe(const struct cudaDeviceProp *device, Buffer *json) {
  buffer_printf(json,
                "[{\"id\": 0, \"name\": \"%s\", \"totalGlobalMem\": %zu, \"computeMajor\": %d, "
                "\"computeMinor\": %d, \"numSms\": %d, \"warpSize\": %d, ",
                device->name, device->totalGlobalMem, device->major, device->minor,
                device->multiProcessorCount, device->warpSize);
  buffer_printf(json,
                "\"maxThreadsPerBlock\": %d, \"maxThreadsPerMultiprocessor\": %d, \"regsPerBlock\": %d, "
                "\"regsPerMultiprocessor\": %d, ",
                device->maxThreadsPerBlock, device->maxThreadsPerMultiProcessor, device->regsPerBlock,
                device->regsPerMultiprocessor);
  buffer_printf(json,
                "\"sharedMemPerBlock\": %zu, \"sharedMemPerBlockOptin\": %zu, "
                "\"sharedMemPerMultiprocessor\": %zu}]",
                device->sharedMemPerBlock, device->sharedMemPerBlockOptin,
                device->sharedMemPerMultiprocessor);
  return buffer_text(json);
}

// Asking for the properties makes no context.
Backend *cuda_backend_describe(Error *error) {
  struct cudaDeviceProp device;
  if (!find_device(&device, error) || !products_load(error))
    return NULL;
  Gpu *gpu = NEW_ZEROED(Gpu, 1);
  buffer_printf(&gpu->name, "cuda (%s)", device.name);
  gpu->backend = (Backend){.name = buffer_text(&gpu->name),
                           .device = 0,
                           .narrow_dtype = FLOAT16,
                           .narrows_all = true,
                           .profiler = activity_source(describe(&device, &gpu->properties)),
                           .close = free_description};
  return &gpu->backend;
}

Backend *cuda_backend_open(Error *error) {
  Backend *backend = cuda_backend_describe(error);
  if (!backend)
    return NULL;
  cudaError_t status = cudaSetDevice(0);
  if (status != cudaSuccess) {
    free_description(backend);
    return error_set(error, "no usable GPU: %s", cudaGetErrorString(status)), NULL;
  }
  Gpu *gpu = gpu_of(backend);
  backend->close = close_gpu;
  backend->allocate = allocate;
  backend->release = release;
  backend->upload = staging_upload;
  backend->download = download;
  backend->synchronize = synchronize;
  backend->matmul = products_multiply;
  backend->graph_begin = graph_begin;
  backend->graph_end = graph_end;
  backend->graph_launch = graph_launch;
  primitives_install(backend);
  CUDA(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
  CUDA(cudaMalloc(&gpu->workspace, WORKSPACE_BYTES));
  CUDA(cudaMalloc(&gpu->blocks_done, sizeof(unsigned)));
  CUDA(cudaMemsetAsync(gpu->blocks_done, 0, sizeof(unsigned), gpu->stream));
  staging_open(gpu);
  products_open(gpu);
  return backend;
}
