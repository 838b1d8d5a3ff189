// Dropout, the losses and Adam.
#include "workloads/engine/cpu/kernels/kernels.h"
#include "workloads/engine/failure.h"
#include "workloads/engine/formulas.h"

typedef struct {
  float *y, *mask;
  const float *x;
  float p;
  uint32_t state;
} Dropout;

static void drop_values(const void *context, Share share) {
  const Dropout task = *(const Dropout *)context;
  VECTORIZED
  for (int64_t i = share.begin; i < share.end; i++) {
    task.mask[i] = dropout_scale(task.state, (uint32_t)i, task.p);
    task.y[i] = task.x[i] * task.mask[i];
  }
}

static void dropout(Backend *backend, Tensor *y, Tensor *mask, const Tensor *x, float p, Tensor *state) {
  Dropout task = {floats(y), floats(mask), floats(x), p, (*(uint32_t *)state->data)++};
  share_out(backend, 8 * element_count(x), element_count(x), drop_values, &task);
}

static void mean_squared_error(Backend *backend, Tensor *loss, const Tensor *a, const Tensor *b) {
  (void)backend;
  const float *first = floats(a), *second = floats(b);
  int64_t count = element_count(a);
  double sum = 0;
  VECTORIZED_SUM(sum)
  for (int64_t i = 0; i < count; i++)
    sum += (first[i] - second[i]) * (first[i] - second[i]);
  *floats(loss) = (float)(sum / (double)count);
}

static void cross_entropy(Backend *backend, Tensor *loss, Tensor *grad_logits, const Tensor *logits,
                          const Tensor *labels) {
  (void)backend;
  int64_t rows = size_of(logits, 0), classes = size_of(logits, 1);
  double sum = 0;
  for (int64_t row = 0; row < rows; row++) {
    int32_t label = ((const int32_t *)labels->data)[row];
    if (label < 0 || label >= classes)
      engine_fail("the label %d is not one of the %jd classes", label, (intmax_t)classes);
    const float *scores = floats(logits) + row * classes;
    float *grad = floats(grad_logits) + row * classes;
    sum += softmax_row(grad, scores, classes) - scores[label];
    grad[label] -= 1;
    for (int64_t i = 0; i < classes; i++)
      grad[i] /= (float)rows;
  }
  *floats(loss) = (float)(sum / (double)rows);
}

typedef struct {
  AdamSlot slot;
  AdamSettings settings;
  float step_size, deviation_scale;
} Adam;

static void update_values(const void *context, Share share) {
  const Adam task = *(const Adam *)context;
  float *value = floats(task.slot.value), *mean = floats(task.slot.mean),
        *variance = floats(task.slot.variance);
  const float *grad = floats(task.slot.grad);
  VECTORIZED
  for (int64_t i = share.begin; i < share.end; i++) {
    // A dead unit's moments decay into denormals, which are very slow.
    float first = mean[i] + (1 - task.settings.beta1) * (grad[i] - mean[i]);
    float second = task.settings.beta2 * variance[i] + (1 - task.settings.beta2) * grad[i] * grad[i];
    mean[i] = fabsf(first) < 1e-30F ? 0 : first;
    variance[i] = second < 1e-30F ? 0 : second;
    value[i] -= task.step_size * first / (sqrtf(second) * task.deviation_scale + task.settings.epsilon);
  }
}

static void adam(Backend *backend, const AdamSlot *slots, size_t count, AdamSettings settings, Tensor *step) {
  int32_t steps = ++*(int32_t *)step->data;
  Adam task = {.settings = settings,
               .step_size = (float)(settings.rate / (1 - pow(settings.beta1, steps))),
               .deviation_scale = (float)(1 / sqrt(1 - pow(settings.beta2, steps)))};
  for (size_t i = 0; i < count; i++) {
    task.slot = slots[i];
    share_out(backend, 8 * element_count(slots[i].value), element_count(slots[i].value), update_values,
              &task);
  }
}

void FOR_THIS_SET(add_training)(Backend *backend) {
  backend->dropout = dropout;
  backend->mean_squared_error = mean_squared_error;
  backend->cross_entropy = cross_entropy;
  backend->adam = adam;
}
