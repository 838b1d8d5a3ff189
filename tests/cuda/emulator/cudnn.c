// cuDNN's backend API, for attention. A descriptor is a list of attributes. The first of the two engines that
// it offers turns every problem down, as real ones often do.
#include "base/text.h"
#include "tests/cuda/emulator/emulator.h"
#include "tests/cuda/emulator/values.h"

#include <cudnn.h>
#include <math.h>

typedef struct Descriptor Descriptor;

typedef struct {
  cudnnBackendAttributeName_t name;
  int64_t count;
  union {
    int64_t integers[8];
    void *pointers[8];
    cudnnDataType_t data_type;
    bool flag;
  };
} Attribute;

struct Descriptor {
  Vec(Attribute) attributes;
  bool is_final;
  const Descriptor *operation; // that it was made from; NULL for an engine that refuses
};

static const Attribute *find(const Descriptor *descriptor, cudnnBackendAttributeName_t name) {
  vec_each (attribute, &descriptor->attributes)
    if (attribute->name == name)
      return attribute;
  return NULL;
}

static const Attribute *required(const Descriptor *descriptor, cudnnBackendAttributeName_t name) {
  const Attribute *attribute = find(descriptor, name);
  RULE(descriptor->is_final && attribute);
  return attribute;
}

size_t cudnnGetVersion(void) {
  return CUDNN_VERSION;
}

const char *cudnnGetErrorString(cudnnStatus_t status) {
  return "an emulated error";
}

void cudnnGetLastErrorString(char *message, size_t max_size) {
  *message = '\0';
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
  *handle = (cudnnHandle_t)NEW_ZEROED(cudaStream_t, 1);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId) {
  *(cudaStream_t *)handle = streamId;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  free(handle);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t *descriptor) {
  *descriptor = NEW_ZEROED(Descriptor, 1);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  vec_free(&((Descriptor *)descriptor)->attributes);
  free(descriptor);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType, int64_t elementCount,
                                       const void *arrayOfElements) {
  Descriptor *self = descriptor;
  size_t size = attributeType == CUDNN_TYPE_BOOLEAN ? sizeof(bool)
                : attributeType == CUDNN_TYPE_DATA_TYPE || attributeType == CUDNN_TYPE_HEUR_MODE
                    ? sizeof(int)
                    : sizeof(int64_t);
  Attribute attribute = {.name = attributeName, .count = elementCount};
  RULE(!self->is_final && (size_t)elementCount <= COUNT_OF(attribute.integers));
  memcpy(attribute.integers, arrayOfElements, (size_t)elementCount * size);
  vec_push(&self->attributes, attribute);
  if (attributeType == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    const Descriptor *part = attribute.pointers[0];
    RULE(part->is_final);
    self->operation = attributeName == CUDNN_ATTR_OPERATIONGRAPH_OPS ? part : part->operation;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  Descriptor *self = descriptor;
  self->is_final = self->operation || !find(self, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
  return self->is_final ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED_GRAPH_PATTERN;
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t const descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t requestedElementCount, int64_t *elementCount,
                                       void *arrayOfElements) {
  const Descriptor *self = descriptor;
  RULE(self->is_final);
  if (attributeName == CUDNN_ATTR_ENGINEHEUR_RESULTS) {
    Descriptor **engines = arrayOfElements;
    engines[0]->is_final = engines[1]->is_final = true;
    engines[1]->operation = self->operation;
    *elementCount = 2;
  } else {
    RULE(attributeName == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
    *(int64_t *)arrayOfElements = *elementCount = 1;
  }
  return CUDNN_STATUS_SUCCESS;
}

typedef struct {
  void *data;
  Dtype dtype;
  bool is_by_value;
  int64_t sizes[4], strides[4];
} Bound;

// One of the operation's tensors, with the pointer that the pack has for its id.
static Bound bind_tensor(const Descriptor *operation, cudnnBackendAttributeName_t role,
                         const Descriptor *pack) {
  const Descriptor *tensor = required(operation, role)->pointers[0];
  cudnnDataType_t type = required(tensor, CUDNN_ATTR_TENSOR_DATA_TYPE)->data_type;
  Bound bound = {.dtype = type == CUDNN_DATA_HALF       ? FLOAT16
                          : type == CUDNN_DATA_BFLOAT16 ? BFLOAT16
                                                        : FLOAT32,
                 .is_by_value = required(tensor, CUDNN_ATTR_TENSOR_IS_BY_VALUE)->flag};
  memcpy(bound.sizes, required(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS)->integers, sizeof bound.sizes);
  memcpy(bound.strides, required(tensor, CUDNN_ATTR_TENSOR_STRIDES)->integers, sizeof bound.strides);
  const Attribute *ids = required(pack, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  for (int64_t i = 0; i < ids->count; i++)
    if (ids->integers[i] == *required(tensor, CUDNN_ATTR_TENSOR_UNIQUE_ID)->integers)
      bound.data = required(pack, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS)->pointers[i];
  RULE(bound.data &&
       (intptr_t)bound.data % *required(tensor, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT)->integers == 0);
  return bound;
}

// `head` counts through all the samples' heads.
static int64_t index_in(const Bound *tensor, int64_t head, int64_t position, int64_t feature) {
  const int64_t *strides = tensor->strides;
  return head / tensor->sizes[1] * strides[0] + head % tensor->sizes[1] * strides[1] + position * strides[2] +
         feature * strides[3];
}

static double at(const Bound *tensor, int64_t head, int64_t position, int64_t feature) {
  return value_at(tensor->data, tensor->dtype, index_in(tensor, head, position, feature));
}

typedef struct {
  Bound query, key, value, out, stats;
  float scale;
} Attention;

static void attend_one(const Attention *self, int64_t head, int64_t query) {
  int64_t features = self->query.sizes[3];
  double total = 0, *sums = NEW_ZEROED(double, (size_t)features);
  for (int64_t key = 0; key < self->key.sizes[2]; key++) {
    double score = 0;
    for (int64_t i = 0; i < features; i++)
      score += at(&self->query, head, query, i) * at(&self->key, head, key, i);
    double weight = exp(score * self->scale);
    total += weight;
    for (int64_t i = 0; i < features; i++)
      sums[i] += weight * at(&self->value, head, key, i);
  }
  for (int64_t i = 0; i < features; i++)
    set_value_at(self->out.data, self->out.dtype, index_in(&self->out, head, query, i), sums[i] / total);
  set_value_at(self->stats.data, self->stats.dtype, index_in(&self->stats, head, query, 0), log(total));
  free(sums);
}

static void attend(void *arguments) {
  const Attention *self = arguments;
  for (int64_t head = 0; head < self->query.sizes[0] * self->query.sizes[1]; head++)
    for (int64_t query = 0; query < self->query.sizes[2]; query++)
      attend_one(self, head, query);
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack) {
  const Descriptor *operation = ((Descriptor *)executionPlan)->operation;
#define BIND(role) bind_tensor(operation, CUDNN_ATTR_OPERATION_SDPA_FWD_##role##DESC, variantPack)
  Attention attention = {BIND(Q), BIND(K), BIND(V), BIND(O), BIND(STATS), *(float *)BIND(SCALE).data};
  RULE(*(cudaStream_t *)handle && is_narrow(attention.query.dtype) && attention.stats.dtype == FLOAT32 &&
       BIND(SCALE).is_by_value);
  enqueue("cuLaunchKernelEx", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, attend, &attention, sizeof attention);
  return CUDNN_STATUS_SUCCESS;
}
