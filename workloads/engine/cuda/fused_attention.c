#include "workloads/engine/cuda/fused_attention.h"

#include "workloads/engine/cuda/library.h"

#include <cudnn.h>
#include <stdio.h>

// clang-format off
#define FUNCTIONS(F) \
  F(cudnnGetVersion) F(cudnnGetErrorString) F(cudnnGetLastErrorString) \
  F(cudnnCreate) F(cudnnSetStream) F(cudnnDestroy) \
  F(cudnnBackendCreateDescriptor) F(cudnnBackendSetAttribute) F(cudnnBackendFinalize) \
  F(cudnnBackendGetAttribute) F(cudnnBackendExecute) F(cudnnBackendDestroyDescriptor)
// clang-format on
LIBRARY(FUNCTIONS)

static void check_cudnn(cudnnStatus_t status, const char *call) {
  if (status == CUDNN_STATUS_SUCCESS)
    return;
  char detail[1024] = "";
  api.cudnnGetLastErrorString(detail, sizeof detail);
  engine_fail("cuDNN: %s, in %s%s%s", api.cudnnGetErrorString(status), call, *detail ? ": " : "", detail);
}

#define CUDNN(call) check_cudnn(api.call, #call)
#define SET(descriptor, name, type, count, values) \
  CUDNN(cudnnBackendSetAttribute(descriptor, CUDNN_ATTR_##name, CUDNN_TYPE_##type, count, values))
#define GET(descriptor, name, type, capacity, count, values) \
  CUDNN(cudnnBackendGetAttribute(descriptor, CUDNN_ATTR_##name, CUDNN_TYPE_##type, capacity, count, values))

enum { FIRST_VERSION = 91301, MOST_FEATURES = 128, MOST_ENGINES = 8 };
// The operation's tensors. Their ids for cuDNN count from 1.
enum { QUERY, KEY, VALUE, OUT, LOG_SUMS, SCALE, TENSORS };

typedef cudnnBackendDescriptor_t Descriptor;
typedef Vec(Descriptor) Descriptors;

// Axes are (batch, head, position, feature) for the key too: the strides alone give the layout.
typedef struct {
  int64_t sizes[4], strides[4];
} Layout;

typedef struct {
  Layout tensors[TENSORS];
  int64_t type; // of the first four
} Problem;

typedef struct FusedAttention {
  cudnnHandle_t handle; // NULL without cuDNN
  bool has_compiler;
  Pool problems;
  Descriptors plans; // one for each problem, or NULL where cuDNN has none
  Descriptors owned; // the plans, and all that they were made from
} FusedAttention;

static bool load_cudnn(Error *error) {
  return load_api("libcudnn.so.9", error) &&
         (api.cudnnGetVersion() >= FIRST_VERSION || fail(error, "cuDNN is older than 9.13.1"));
}

static Descriptor create(Descriptors *owner, cudnnBackendDescriptorType_t type) {
  Descriptor descriptor;
  CUDNN(cudnnBackendCreateDescriptor(type, &descriptor));
  vec_push(owner, descriptor);
  return descriptor;
}

static void destroy_all(Descriptors *descriptors) {
  while (descriptors->count > 0)
    CUDNN(cudnnBackendDestroyDescriptor(descriptors->items[--descriptors->count]));
  vec_free(descriptors);
}

// It is routine for cuDNN to turn a problem down; any other failure is not.
static bool is_accepted(Descriptor descriptor) {
  cudnnStatus_t status = api.cudnnBackendFinalize(descriptor);
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED)
    return false;
  check_cudnn(status, "cudnnBackendFinalize");
  return true;
}

static Problem problem_of(const AttentionJob *job) {
  Problem problem = {{[LOG_SUMS] = {{job->batch, job->heads, job->queries, 1},
                                    {job->heads * job->queries, job->queries, 1, 1}},
                      [SCALE] = {{1, 1, 1, 1}, {1, 1, 1, 1}}},
                     job->dtype == FLOAT16 ? CUDNN_DATA_HALF : CUDNN_DATA_BFLOAT16};
  const Heads heads[] = {job->query, job->key, job->value, job->out};
  for (int i = QUERY; i <= OUT; i++)
    problem.tensors[i] =
        (Layout){{job->batch, job->heads, i == KEY || i == VALUE ? job->keys : job->queries, job->features},
                 {heads[i].batch_stride, heads[i].head_stride, heads[i].position_stride, 1}};
  return problem;
}

// NULL if cuDNN turns it down.
static Descriptor new_operation(Descriptors *owner, const Problem *problem) {
  static const cudnnBackendAttributeName_t ROLES[TENSORS] = {
      CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC,     CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC,
      CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC,     CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC,
      CUDNN_ATTR_OPERATION_SDPA_FWD_STATSDESC, CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC};
  Descriptor tensors[TENSORS];
  for (int i = 0; i < TENSORS; i++) {
    Descriptor tensor = tensors[i] = create(owner, CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    SET(tensor, TENSOR_UNIQUE_ID, INT64, 1, &(int64_t){i + 1});
    SET(tensor, TENSOR_DATA_TYPE, DATA_TYPE, 1,
        &(cudnnDataType_t){i <= OUT ? (cudnnDataType_t)problem->type : CUDNN_DATA_FLOAT});
    SET(tensor, TENSOR_DIMENSIONS, INT64, 4, problem->tensors[i].sizes);
    SET(tensor, TENSOR_STRIDES, INT64, 4, problem->tensors[i].strides);
    SET(tensor, TENSOR_BYTE_ALIGNMENT, INT64, 1, &(int64_t){VECTOR_BYTES});
    SET(tensor, TENSOR_IS_BY_VALUE, BOOLEAN, 1, &(bool){i == SCALE});
    if (!is_accepted(tensor))
      return NULL;
  }
  Descriptor operation = create(owner, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR);
  for (int i = 0; i < TENSORS; i++)
    CUDNN(cudnnBackendSetAttribute(operation, ROLES[i], CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &tensors[i]));
  return is_accepted(operation) ? operation : NULL;
}

// Fills in the engines that cuDNN offers, best first, and returns how many there are.
static int64_t find_engines(FusedAttention *self, Descriptor operation, Descriptor engines[MOST_ENGINES]) {
  Descriptor graph = create(&self->owned, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  SET(graph, OPERATIONGRAPH_HANDLE, HANDLE, 1, &self->handle);
  SET(graph, OPERATIONGRAPH_OPS, BACKEND_DESCRIPTOR, 1, &operation);
  if (!is_accepted(graph))
    return 0;
  Descriptor heuristic = create(&self->owned, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  SET(heuristic, ENGINEHEUR_OPERATION_GRAPH, BACKEND_DESCRIPTOR, 1, &graph);
  SET(heuristic, ENGINEHEUR_MODE, HEUR_MODE, 1, &(cudnnBackendHeurMode_t){CUDNN_HEUR_MODE_A});
  if (!is_accepted(heuristic))
    return 0;
  for (int i = 0; i < MOST_ENGINES; i++)
    engines[i] = create(&self->owned, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  int64_t count;
  GET(heuristic, ENGINEHEUR_RESULTS, BACKEND_DESCRIPTOR, MOST_ENGINES, &count, engines);
  return min_i64(count, MOST_ENGINES);
}

static void say_why_slow(const char *reason) {
  fprintf(stderr, "note: fused attention runs on a much slower kernel than cuDNN's: %s\n", reason);
}

// This can take a second.
static Descriptor new_plan(FusedAttention *self, const Problem *problem) {
  Descriptor operation = new_operation(&self->owned, problem), engines[MOST_ENGINES];
  for (int64_t i = 0, count = operation ? find_engines(self, operation, engines) : 0; i < count; i++) {
    Descriptor plan = create(&self->owned, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    SET(plan, EXECUTION_PLAN_HANDLE, HANDLE, 1, &self->handle);
    SET(plan, EXECUTION_PLAN_ENGINE_CONFIG, BACKEND_DESCRIPTOR, 1, &engines[i]);
    if (!is_accepted(plan))
      continue;
    int64_t workspace_bytes;
    GET(plan, EXECUTION_PLAN_WORKSPACE_SIZE, INT64, 1, &(int64_t){0}, &workspace_bytes);
    if (workspace_bytes <= WORKSPACE_BYTES)
      return plan;
  }
  say_why_slow(self->has_compiler ? "cuDNN has no plan for these sizes"
                                  : "cuDNN has no plan, and libnvrtc.so.13, which it needs, is missing");
  return NULL;
}

static void execute(const Gpu *gpu, Descriptor plan, const AttentionJob *job) {
  static const int64_t IDS[TENSORS] = {1, 2, 3, 4, 5, 6};
  _Alignas(VECTOR_BYTES) float scale = job->scale; // a tensor that is passed by value lies on the host
  void *pointers[TENSORS] = {job->query.data, job->key.data, job->value.data,
                             job->out.data,   job->log_sums, &scale};
  Descriptors owner = {0};
  Descriptor pack = create(&owner, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  SET(pack, VARIANT_PACK_UNIQUE_IDS, INT64, TENSORS, IDS);
  SET(pack, VARIANT_PACK_DATA_POINTERS, VOID_PTR, TENSORS, pointers);
  SET(pack, VARIANT_PACK_WORKSPACE, VOID_PTR, 1, &gpu->workspace);
  CUDNN(cudnnBackendFinalize(pack));
  CUDNN(cudnnBackendExecute(gpu->fused_attention->handle, plan, pack));
  destroy_all(&owner);
}

enum { HALVES_IN_VECTOR = VECTOR_BYTES / 2 };

static bool has_aligned_rows(Heads heads) {
  return alignment_of(heads.data, VECTOR_BYTES) == VECTOR_BYTES &&
         (heads.batch_stride | heads.head_stride | heads.position_stride) % HALVES_IN_VECTOR == 0;
}

// cuDNN makes a plan for some jobs that it cannot run, so it is not even asked about these.
static bool suits_cudnn(const AttentionJob *job) {
  return is_narrow(job->dtype) && job->features % HALVES_IN_VECTOR == 0 && job->features <= MOST_FEATURES &&
         job->queries > 1 && job->keys > 1 && has_aligned_rows(job->query) && has_aligned_rows(job->key) &&
         has_aligned_rows(job->value) && has_aligned_rows(job->out);
}

static FusedAttention *open_cudnn(cudaStream_t stream) {
  FusedAttention *self = NEW_ZEROED(FusedAttention, 1);
  Error error;
  if (load_cudnn(&error)) {
    // cuDNN compiles its attention at run time, but looks for the compiler in fewer places than we do.
    self->has_compiler = library_load("libnvrtc.so.13", NULL, 0, &error);
    CUDNN(cudnnCreate(&self->handle));
    CUDNN(cudnnSetStream(self->handle, stream));
  } else {
    say_why_slow(error.message);
  }
  return self;
}

bool fused_attention_run(Gpu *gpu, const AttentionJob *job) {
  if (!suits_cudnn(job))
    return false;
  if (!gpu->fused_attention)
    gpu->fused_attention = open_cudnn(gpu->stream);
  FusedAttention *self = gpu->fused_attention;
  if (!self->handle)
    return false;
  Problem problem = problem_of(job);
  uint32_t id = pool_intern(&self->problems, &problem, sizeof problem);
  if (id == self->plans.count)
    vec_push(&self->plans, new_plan(self, &problem));
  if (self->plans.items[id])
    execute(gpu, self->plans.items[id], job);
  return self->plans.items[id] != NULL;
}

void fused_attention_close(Gpu *gpu) {
  FusedAttention *self = gpu->fused_attention;
  if (!self)
    return;
  destroy_all(&self->owned);
  if (self->handle)
    CUDNN(cudnnDestroy(self->handle));
  vec_free(&self->plans);
  pool_free(&self->problems);
  free(self);
}

bool fused_attention_is_valid(const AttentionJob *job, Error *error) {
  if (!load_cudnn(error))
    return false;
  Descriptors owner = {0};
  Problem problem = problem_of(job);
  bool is_valid = suits_cudnn(job) && new_operation(&owner, &problem);
  destroy_all(&owner);
  return is_valid || fail(error, "cuDNN does not take this attention");
}
