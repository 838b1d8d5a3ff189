// The tests in this folder need a device. They are built twice: for a real GPU, and for the emulator.
#pragma once

#include "tests/engine/fixture.h"
#include "workloads/engine/cuda/gpu.h"

// Skips the test where there is no GPU.
static inline Engine *gpu_engine(void) {
  Error error;
  Backend *backend = cuda_backend_open(&error);
  if (!backend)
    cr_skip_test("%s", error.message);
  backend->close(backend);
  setenv("TRACEBENCH_TEST_DEVICE", "cuda", 1);
  return test_engine();
}

static inline bool is_emulated(const Engine *engine) {
  return strstr(engine->backend->name, "emulator") != NULL;
}
