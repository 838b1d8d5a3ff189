// The engine's seeded generator.
#pragma once

#include "workloads/engine/engine.h"

uint64_t engine_random(Engine *engine);
Tensor *tensor_uniform(Engine *engine, Shape shape, float low, float high);
Tensor *tensor_normal(Engine *engine, Shape shape);

// All that decides the next draws, dropout's too.
typedef struct {
  uint64_t host;
  uint32_t device;
} RandomState;

RandomState random_save(Engine *engine);
void random_restore(Engine *engine, RandomState state);
