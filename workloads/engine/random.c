#include "workloads/engine/random.h"

#include "workloads/engine/transfer.h"

#include <math.h>

uint64_t engine_random(Engine *engine) {
  engine->random_state += 0x9E3779B97F4A7C15U;
  return hash_mix(hash_mix(engine->random_state, 0), engine->random_state);
}

static float random_fraction(Engine *engine) {
  return (float)(engine_random(engine) >> 40) / (1 << 24);
}

static Tensor *random_tensor(Engine *engine, Shape shape, float low, float high, bool is_normal) {
  Tensor *tensor = tensor_new(engine, FLOAT32, shape);
  float *values = NEW_ARRAY(float, (size_t)element_count(tensor));
  for (int64_t i = 0, count = element_count(tensor); i < count; i++) {
    values[i] = low + (high - low) * random_fraction(engine);
    if (is_normal)
      values[i] = sqrtf(-2 * logf(1 - random_fraction(engine))) * cosf(values[i]);
  }
  tensor_write(tensor, values);
  free(values);
  return tensor;
}

Tensor *tensor_uniform(Engine *engine, Shape shape, float low, float high) {
  return random_tensor(engine, shape, low, high, false);
}

Tensor *tensor_normal(Engine *engine, Shape shape) {
  return random_tensor(engine, shape, 0, 2 * (float)M_PI, true);
}

RandomState random_save(Engine *engine) {
  RandomState state = {.host = engine->random_state};
  engine->backend->download(engine->backend, &state.device, engine->dropout_state->data, sizeof state.device);
  return state;
}

void random_restore(Engine *engine, RandomState state) {
  engine->random_state = state.host;
  tensor_write(engine->dropout_state, &state.device);
}
